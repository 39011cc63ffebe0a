"""From Python's values to the command's arguments."""

import datetime
import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Protocol, SupportsFloat, TypeAlias


class Readable(Protocol):
    def read(self, size: int, /) -> bytes | str: ...


class Writable(Protocol):
    def write(self, data: bytes, /) -> object: ...


Path: TypeAlias = str | os.PathLike[str]
Inputs: TypeAlias = Path | Readable | Iterable[Path] | Iterable[bytes]
Output: TypeAlias = Path | Writable


def path(value: Path) -> str:
    """The command would take a bare - for a standard stream."""
    name = os.fsdecode(value)
    return os.path.join(os.curdir, name) if name == "-" else name


def flags(keywords: Mapping[str, object]) -> Iterator[str]:
    for keyword, given in keywords.items():
        flag = "--key" if keyword == "keys" else "--" + keyword.rstrip("_").replace("_", "-")
        for value in given if isinstance(given, list | tuple) else [given]:
            # With = between them, no value can pass for a flag.
            if value is True:
                yield flag
            elif value is False or value is None:
                pass
            elif isinstance(value, os.PathLike):
                yield f"{flag}={path(value)}"
            elif isinstance(value, str):
                yield flag + "=" + value
            elif isinstance(value, SupportsFloat | datetime.date):
                yield f"{flag}={value}"
            else:
                raise TypeError(f"{keyword} takes text, a number, a date or a path, not {type(value).__name__}")


def files(inputs: Inputs) -> list[str]:
    """The files that an input names. There are none if it holds the records itself."""
    if isinstance(inputs, str | os.PathLike):
        return [path(inputs)]
    if isinstance(inputs, list | tuple) and inputs and not isinstance(inputs[0], bytes):
        return [path(name) for name in inputs]
    return []
