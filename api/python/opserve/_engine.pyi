"""The engine, which server/python/module.c implements and only the full wheel has.

With `hears_signals`, a call runs Python's signal handlers about every 100 ms, and ends with what
one raises. A reply is its JSON, and then a buffer for each tensor that has `binary_data_size`.
"""

from typing import Any, NoReturn

class Refusal(Exception):
    """Its arguments are those of OpserveError."""

def new_engine(options: bytes, /) -> object: ...
def new_model(engine: object, hears_signals: bool, given: bytes, is_path: bool, /) -> object: ...
def answer(
    engine: object,
    hears_signals: bool,
    verb: str,
    case: bytes,
    arrays: tuple[tuple[bool, int, Any], ...],  # whether it is an output, its position, its values
    files: tuple[tuple[bytes, bytes], ...],  # names and contents
    model: object,  # what new_model gave, a path as bytes, or None
    reference: object,
    /,
) -> list[Any]: ...
def route(engine: object, hears_signals: bool, path: str, body: bytes, /) -> list[Any]: ...
def cores() -> int: ...
def renew_threads(engine: object, /) -> None: ...
def become_command(words: tuple[bytes, ...], /) -> NoReturn: ...
