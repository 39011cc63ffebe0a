"""A file or an iterable of lines, as blocks of bytes for the command's standard input."""

import codecs
import contextlib
import io
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

BLOCK = 1 << 18
# The most lines that are fetched before their size is known.
BATCH = 256


class Feed:
    def __init__(self, source: Any, line_end: bytes) -> None:  # noqa: ANN401 (checked here)
        self._file = source if hasattr(source, "read") else None
        self._line_end = line_end
        # The iterator, once for each line of a batch. Emptying the list ends a batch that is under way.
        self._turns: list[Iterator[object]] = []
        self._is_stopped = False
        if self._file is None:
            if isinstance(source, bytes | bytearray) or not isinstance(source, Iterable):
                raise TypeError(f"an input is a path, a list of paths, a file or lines, not {type(source).__name__}")
            self._turns = [iter(source)] * BATCH

    def blocks(self) -> Iterator[bytes]:
        pieces: list[bytes] = []
        size = 0
        for piece in self._batches() if self._file is None else contents(self._file):
            if self._is_stopped:
                return
            pieces.append(piece)
            size += len(piece)
            if size >= BLOCK:
                yield b"".join(pieces)
                pieces, size = [], 0
        if size:
            yield b"".join(pieces)

    def stop(self) -> None:
        """Takes no more from the caller's input. Any thread may call it."""
        self._is_stopped = True
        self._turns.clear()

    def _batches(self) -> Iterator[bytes]:
        count = 1
        while lines := list(islice(map(next, self._turns), count)):
            batch = joined(lines, self._line_end)
            yield batch
            if len(lines) < count:
                return
            count = max(1, min(2 * count, BATCH, count * BLOCK // len(batch)))


def joined(lines: list[Any], end: bytes) -> bytes:
    """What `ended` gives for each line. It is quick if they are of one type, and all or none have their end."""
    mark: Any = end if isinstance(lines[0], bytes) else end.decode()
    with contextlib.suppress(TypeError, IndexError):
        whole, last = mark[:0].join(lines), mark[0]
        if mark not in whole:
            return ended(mark.join(lines) + mark, end)
        if not [line for line in lines if line[-1] != last]:
            return ended(whole, end)
    return b"".join(ended(line, end) for line in lines)


def ended(line: object, end: bytes) -> bytes:
    if isinstance(line, str):
        line = line.encode("utf-8", "surrogateescape")
    elif not isinstance(line, bytes):
        raise TypeError(f"a line is str or bytes, not {type(line).__name__}; to name files, pass a list")
    return line if line.endswith(end) else line + end


def contents(file: Any) -> Iterator[bytes]:  # noqa: ANN401 (any object that has `read`)
    """The bytes that a file holds, from where it stands."""
    encoding = codecs.lookup(getattr(file, "encoding", None) or "utf-8").name.removesuffix("-sig")
    if "\n".encode(encoding) != b"\n":
        # The command writes UTF-16 as UTF-8 too, and could not tell it without its first bytes.
        encoding = "utf-8"
    elif hasattr(file, "reconfigure") and rewind_buffer(file):
        file = file.buffer
    while block := file.read(BLOCK):
        yield block.encode(encoding, "surrogateescape") if isinstance(block, str) else block
    if block is None:
        raise BlockingIOError("the input is non-blocking, and has nothing to read")


def rewind_buffer(file: io.TextIOWrapper) -> bool:
    """Brings the binary file below a text file to the same place, and tells whether that was possible."""
    # A pipe cannot seek, and a file that is being iterated does not tell where it stands.
    try:
        file.seek(file.tell())
    except OSError as error:
        # Any other error, such as a timeout, is the caller's to hear of.
        if type(error) not in (OSError, io.UnsupportedOperation) or error.errno:
            raise
    try:
        # This changes nothing, and is refused while the file holds text that it has read ahead.
        file.reconfigure(errors=file.errors)
    except io.UnsupportedOperation:
        return False
    return True
