"""The way to the command's standard input."""

import contextlib
import os
import socket
import sys

from ._arguments import BLOCK


class Feed:
    """What is written to `file` comes out of `far_end`."""

    def __init__(self) -> None:
        self._socket: socket.socket | None = None
        if sys.platform == "linux":
            # If Python is killed, a pipe just ends. A socket that is closed with a byte unread fails its reader.
            self._socket, far = socket.socketpair()
            # A default timeout would have made them non-blocking.
            self._socket.setblocking(True)
            far.setblocking(True)
            far.send(b"!")
            reading, writing = far.detach(), os.dup(self._socket.fileno())
        else:
            reading, writing = os.pipe()
        self.far_end = os.fdopen(reading, "rb")
        self.file = os.fdopen(writing, "wb", BLOCK)

    def end(self) -> None:
        """Tells the command, if it still reads, that the input is complete."""
        with contextlib.suppress(OSError):
            self.file.close()
        if self._socket:
            with self._socket, contextlib.suppress(OSError):
                self._socket.recv(1)
                self._socket.shutdown(socket.SHUT_WR)
