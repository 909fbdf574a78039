"""Stored suites, as `opserve cases` writes them or people type them."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np

from ._tensors import Json

NOT_SPACE = re.compile(r"\S")


def read_documents(path: Path) -> list[Any]:
    """Of JSON Lines, a list of cases, {"cases": [...]}, or a folder that `cases` wrote."""
    path = path / "cases.jsonl" if path.is_dir() else path
    text = path.read_text("utf-8-sig")
    decoder, values, end = json.JSONDecoder(), [], 0
    while start := NOT_SPACE.search(text, end):
        value, end = decoder.raw_decode(text, start.start())
        values.append(value)
    if len(values) == 1 and isinstance(values[0], dict):
        return list(values[0].get("cases", values))
    return values[0] if len(values) == 1 and isinstance(values[0], list) else values


def completed(tensor: Any) -> Json | None:
    """An input with the datatype and shape that a case may leave out."""
    if tensor is None:
        return None
    whole: Json = {"datatype": "FP32"} | (tensor if isinstance(tensor, dict) else {"data": tensor})
    return {"shape": list(np.shape(whole.get("data", ())))} | whole


def read_suite(path: Path) -> list[Json]:
    documents = read_documents(path)
    for number, document in enumerate(documents, 1):
        if not isinstance(document, dict) or "op" not in document:
            raise ValueError(f"entry {number} is no case of an operator")
    return [
        document | {"inputs": [completed(tensor) for tensor in document.get("inputs", [])]}
        for document in documents
    ]
