"""A call's arguments as a case document."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from ._tensors import (
    Array,
    Container,
    Json,
    Quantization,
    Spec,
    array_json,
    container_json,
    read_array,
    spec_json,
    without_nones,
)

SETTINGS = ("arithmetic", "arithmetics", "opset", "tolerance", "index", "node", "id")
# An operator may have an attribute of such a name, and a model a tensor.
MODEL_SETTINGS = ("steps", "step", "turn", "signature", "seed", "strict", "dump_names")
ANY_SETTING = frozenset((*SETTINGS, *MODEL_SETTINGS, "reference", "profile"))
TENSOR_TYPES = (np.ndarray, Spec)
MODEL_SUFFIXES = (".tflite", ".circle", ".onnx")


@dataclass(frozen=True)
class Model:
    """A model that the server has loaded, by name."""

    name: str


@dataclass(frozen=True)
class LoadedModel(Model):
    """A model that `load` has read into this process. It is freed with its last reference."""

    handle: object = field(repr=False)


@dataclass(frozen=True)
class Case:
    """A case that the server made. `document` is its JSON, and it can be passed to any verb."""

    document: Json

    @property
    def attributes(self) -> Json:
        return dict(self.document.get("attributes", {}))

    @property
    def inputs(self) -> list[Array | None]:
        return [read_array(tensor) if tensor else None for tensor in self.document["inputs"]]

    @property
    def outputs(self) -> list[Array]:
        return [read_array(tensor) for tensor in self.document["outputs"]]


# An operator's name, a loaded model, a model file to upload, or a whole case.
Subject = str | Model | os.PathLike[str] | Case | Json
Input = ArrayLike | Spec | os.PathLike[str] | Mapping[str, Any] | None


@dataclass
class Call:
    """A case whose tensors may hold an array under `data`, and the model that goes with it."""

    case: Json = field(default_factory=dict)
    model_file: Path | None = None
    reference_file: Path | None = None
    loaded_model: LoadedModel | None = None
    loaded_reference: LoadedModel | None = None
    # Tensor files, each under the name by which the server is to match it.
    files: list[tuple[str, Path]] = field(default_factory=list)


def files_in(path: Path) -> list[tuple[str, Path]]:
    """A file itself, or a folder's files as the command line takes them."""
    if not path.is_dir():
        return [(path.name, path)]
    found = [file.relative_to(path) for file in sorted(path.rglob("*")) if file.is_file()]
    return [
        (file.as_posix(), path / file)
        for file in found
        if not any(part.startswith(".") for part in file.parts)
        and file.suffix.lower() not in (*MODEL_SUFFIXES, ".json", ".jsonl")
    ]


def take_files(call: Call, given: Any) -> Any:
    """Moves the paths among `given` to the call's files, and gives the rest."""
    items = list(given) if isinstance(given, list | tuple) else [given]
    paths = [Path(item) for item in items if isinstance(item, os.PathLike)]
    call.files += [file for path in paths for file in files_in(path)]
    return [item for item in items if not isinstance(item, os.PathLike)] if paths else given


def tensor_json(value: Any) -> Json | None:
    if value is None:
        return None
    if isinstance(value, np.ndarray):
        return array_json(value)
    if isinstance(value, Quantization):
        return {"quantization": without_nones(vars(value))}
    if isinstance(value, Container):
        return container_json(value)
    if isinstance(value, str):
        return {"name": value}
    if isinstance(value, Spec):
        return spec_json(value)
    return array_json(value)


def tensors_json(given: Any) -> list[Json | None]:
    """One tensor, a list or tuple of them, or a mapping from their names."""
    if isinstance(given, Mapping):
        named = {name: tensor_json(value) for name, value in given.items()}
        return [tensor | {"name": name} for name, tensor in named.items() if tensor is not None]
    is_list = isinstance(given, list | tuple) and not any(isinstance(v, int | float) for v in given)
    return [tensor_json(value) for value in (given if is_list else [given])]


def outputs_json(call: Call, given: Any) -> list[Json | None]:
    if isinstance(given, (np.ndarray, Quantization)):
        return [tensor_json(given)]
    return tensors_json(take_files(call, given))


def laid_over(stated: list[Json | None], given: list[Json | None]) -> list[Json | None]:
    """Puts each given tensor over the stated one of its name or position, whose name and
    quantization stay unless it has its own."""
    if not stated:
        return given
    tensors = list(stated)
    for position, tensor in enumerate(given):
        if tensor and "name" in tensor:
            names = [entry and entry.get("name") for entry in tensors]
            position = names.index(tensor["name"]) if tensor["name"] in names else len(tensors)
        if position >= len(tensors):
            tensors.append(tensor)
        else:
            tensors[position] = tensor and (tensors[position] or {}) | tensor
    return tensors


def names_a_file(subject: str) -> bool:
    """The suffixes let a model that is missing be reported as that, and not as an operator."""
    if subject.endswith(MODEL_SUFFIXES):
        return True
    # Most are operators, and access() tells that without the cost of an exception.
    return "." in subject and os.access(subject, os.F_OK) and os.path.isfile(subject)


def own_copy(document: Json) -> Json:
    """A call changes the tensors that hold an array, and the array tells what they do not state."""
    case = dict(document)
    for key in "inputs", "outputs":
        if isinstance(case.get(key), list):
            case[key] = [with_array_described(tensor) for tensor in case[key]]
    return case


def with_array_described(tensor: Any) -> Any:
    if not isinstance(tensor, dict) or not isinstance(tensor.get("data"), np.ndarray):
        return tensor
    described = array_json(tensor["data"])
    return described | tensor | {"data": described["data"]}


def start_call(subject: Subject) -> Call:
    if isinstance(subject, str) and not names_a_file(subject):
        return Call({"op": subject})
    if isinstance(subject, LoadedModel):
        return Call(loaded_model=subject)
    if isinstance(subject, Case | dict):
        return Call(own_copy(subject.document if isinstance(subject, Case) else subject))
    if isinstance(subject, Model):
        return Call({"model": subject.name})
    return Call(model_file=Path(subject))


def is_model(value: Any) -> bool:
    is_path = isinstance(value, str | os.PathLike)
    return isinstance(value, Model) or (is_path and str(value).endswith(MODEL_SUFFIXES))


def take_reference(call: Call, keywords: Json) -> None:
    """The model that the subject is judged against. An array of that name is an input."""
    if isinstance(keywords.get("reference"), LoadedModel):
        call.loaded_reference = keywords.pop("reference")
    elif isinstance(keywords.get("reference"), Model):
        call.case["reference"] = keywords.pop("reference").name
    elif isinstance(keywords.get("reference"), str | os.PathLike) and "op" not in call.case:
        call.reference_file = Path(keywords.pop("reference"))


def take_settings(call: Call, keywords: Json) -> None:
    case = call.case
    take_reference(call, keywords)
    case |= {key: keywords.pop(key) for key in SETTINGS if key in keywords}
    for key in MODEL_SETTINGS if "op" not in case else ():
        if key in keywords and not isinstance(keywords[key], np.ndarray | Spec):
            case[key] = keywords.pop(key)
    if isinstance(keywords.get("profile"), str | os.PathLike):
        keywords["profile"] = json.loads(Path(keywords["profile"]).read_bytes())
    if isinstance(keywords.get("profile"), dict):
        case["profile"] = keywords.pop("profile")


def take_attributes(case: Json, keywords: Json) -> Json:
    """Puts the attributes into the case, and gives the inputs by name, which are the rest."""
    named = dict(keywords.pop("inputs", ()))
    attributes = dict(case.get("attributes", ()))
    attributes.update(keywords.pop("attributes", ()))
    for key, value in keywords.items():
        (named if isinstance(value, TENSOR_TYPES) else attributes)[key] = value
    if attributes:
        case["attributes"] = {
            key: array_json(value) if isinstance(value, np.ndarray) else value
            for key, value in attributes.items()
        }
    return named


def take_inputs(call: Call, inputs: tuple[Any, ...], named: Json) -> None:
    given: list[Json | None] = []
    for value in inputs:
        if isinstance(value, np.ndarray):
            given.append(array_json(value))
        elif isinstance(value, os.PathLike):
            call.files += files_in(Path(value))
        elif isinstance(value, Mapping):  # a feed
            named = dict(value) | named
        else:
            given.append(tensor_json(value))
    if named:
        given += tensors_json(named)
    call.case["inputs"] = laid_over(call.case.get("inputs", []), given)


def make_call(subject: Subject, inputs: tuple[Input | Model, ...], keywords: Json) -> Call:
    """It skips what a call does not use, since a small one spends most of its time here."""
    keywords = dict(keywords)
    if inputs and not isinstance(inputs[0], np.ndarray) and is_model(inputs[0]):
        # As on the command line: A, B, and then the inputs.
        keywords["reference"], subject, inputs = subject, cast(Subject, inputs[0]), inputs[1:]
    call = start_call(subject)
    case = call.case
    outputs = keywords.pop("outputs", None)
    if not ANY_SETTING.isdisjoint(keywords):
        take_settings(call, keywords)
    if "tolerance" in case and isinstance(case["tolerance"], int | np.integer):
        case["tolerance"] = {"ulp": case["tolerance"]}
    named = take_attributes(case, keywords) if keywords or "attributes" in case else {}
    take_inputs(call, inputs, named)
    if outputs is not None:
        case["outputs"] = laid_over(case.get("outputs", []), outputs_json(call, outputs))
    return call
