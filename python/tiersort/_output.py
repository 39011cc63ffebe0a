"""The command's standard output: copied to the caller's file, or handed over as a file."""

import contextlib
import io
import os
from collections.abc import Callable, Iterator
from typing import Any

from ._arguments import Writable
from ._pipes import write_all
from ._process import Process


@contextlib.contextmanager
def writing(file: Writable | None) -> Iterator[Callable[[bytes], None]]:
    """Gives a function that writes to `file`. If the block raises, a plain file loses what was added to its end."""
    plain = file if isinstance(file, io.BytesIO | io.FileIO | io.BufferedWriter | io.BufferedRandom) else None
    start = None
    offered = 0

    def write(block: bytes) -> None:
        nonlocal start, offered
        if plain is not None and not offered:
            start = end_position(plain)
        offered += len(block)
        if isinstance(file, io.RawIOBase):
            write_all(file, block)
        elif file is not None:
            file.write(block)

    try:
        yield write
    except BaseException:
        if plain is not None and start is not None:
            with contextlib.suppress(OSError, ValueError):
                # Any more than was offered belongs to another writer.
                if start < (end_position(plain) or 0) <= start + offered:
                    plain.truncate(plain.seek(start))
        raise


def end_position(file: io.IOBase) -> int | None:
    """Where a file stands, if that is its end."""
    if isinstance(file, io.BytesIO):
        size = len(file.getbuffer())
    elif isinstance(getattr(file, "raw", file), io.FileIO) and file.seekable():
        file.flush()
        size = os.fstat(file.fileno()).st_size
    else:
        return None
    return size if file.tell() == size else None


class CheckedOutput(io.RawIOBase):
    """The output of a process, which raises in place of ending if the run has failed.

    It has no `fileno`, since a reader that went by the descriptor would miss that.
    """

    def __init__(self, process: Process) -> None:
        self._process = process
        self._block = memoryview(b"")
        self.failure: BaseException | None = None

    def fetch(self, seconds: float | None = None) -> None:
        """Waits until there is something to read or the run has ended, or for `seconds`."""
        if not self._block:
            self._block = memoryview(self._process.read(seconds))

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:  # noqa: ANN401 (collections.abc.Buffer needs Python 3.12)
        if self.failure is not None:
            raise self.failure
        try:
            self.fetch()
            length = min(len(buffer), len(self._block))
            buffer[:length], self._block = self._block[:length], self._block[length:]
        except BaseException as error:
            # An interrupt may have cost a block, so no later read may succeed.
            self.failure = error
            self._process.fail(error)
            raise
        return length

    def close(self) -> None:
        if not self._process.is_done:
            self._process.stop()
        super().close()
