"""Lists the builtins of a file format's schema that a dialect does not have."""

import re
from collections.abc import Iterator
from pathlib import Path

OPS = Path(__file__).resolve().parents[2] / "ops"
SCHEMAS = {"tflite": ["tflite"], "circle": ["tflite", "circle"]}
NOT_OPERATORS = {"CUSTOM", "DELEGATE", "PLACEHOLDER_FOR_GREATER_OP_CODES"}


def folded(name: str) -> str:
    return name.replace("_", "").lower()


def builtins_of(schema: str) -> list[str]:
    """From the reader's description of that schema."""
    description = (OPS / "graph" / "tflite" / f"{schema}_builtins.c").read_text()
    return re.findall(r'^    \{-?\d+, "(\w+)"', description, re.MULTILINE)


def section(dialect: str) -> Iterator[str]:
    if dialect not in SCHEMAS:
        return
    # An operator's file is named after it.
    files = (OPS / "dialects" / dialect).rglob("*.c")
    present = {folded(path.stem) for path in files if path.parent.name != "shared"}
    builtins = {name for schema in SCHEMAS[dialect] for name in builtins_of(schema)} - NOT_OPERATORS
    lacking = sorted(name for name in builtins if folded(name) not in present)
    yield "\n## Builtins that opserve lacks\n"
    yield (
        f"The schema has {len(builtins)} builtin operators, and opserve has"
        f" {len(builtins) - len(lacking)} of them. It cannot run a node that is one of the others,"
        " some of which the framework's interpreter lacks too:\n"
    )
    yield ", ".join(f"`{name}`" for name in lacking) + "."
