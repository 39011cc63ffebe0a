"""From Python's values to the command's arguments and its standard input."""

import datetime
import functools
import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Protocol, SupportsFloat, TypeAlias

BLOCK = 1 << 18


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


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


def files_or_blocks(inputs: Inputs, line_end: bytes) -> tuple[list[str], Iterator[bytes] | None]:
    """The files to name, or else what to write to standard input."""
    if isinstance(inputs, str | os.PathLike):
        return [path(inputs)], None
    if isinstance(inputs, list) and inputs and not isinstance(inputs[0], bytes):
        return [path(name) for name in inputs], None
    # A text file is an iterable of lines.
    if hasattr(inputs, "read") and isinstance(inputs.read(0), bytes):
        return [], iter(functools.partial(inputs.read, BLOCK), b"")
    if isinstance(inputs, bytes | bytearray) or not isinstance(inputs, Iterable):
        raise TypeError(f"an input is a path, a list of paths, a binary file or lines, not {type(inputs).__name__}")
    return [], ended(inputs, line_end)


def ended(lines: Iterable[object], line_end: bytes) -> Iterator[bytes]:
    for line in lines:
        if isinstance(line, str):
            line = line.encode("utf-8", "surrogateescape")
        elif not isinstance(line, bytes):
            raise TypeError(f"a line is str or bytes, not {type(line).__name__}; to name files, pass a list")
        yield line if line.endswith(line_end) else line + line_end
