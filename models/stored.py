"""Reads the versioned JSON results that one command writes and another takes."""

from pathlib import Path
from typing import TypeVar

from msgspec import DecodeError, Struct, json

from .errors import InputError

T = TypeVar("T")


class _Versioned(Struct):
    version: int


def read_versioned(path: Path, name: str, kind: type[T], version: int, command: str) -> T:
    """`path` is the file, or a folder that holds it under `name`. `command` is what writes it."""
    path = path / name if path.is_dir() else path
    try:
        text = path.read_text(encoding="utf-8-sig")
        if (found := json.decode(text, type=_Versioned).version) != version:
            raise InputError(f"{path}: this has format version {found}, not {version}; run `{command}` again")
        return json.decode(text, type=kind)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; expected a result of `{command}`") from error
    except (DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{path}: damaged, or not a result of `{command}`: {error}") from error
