"""What differs between systems about the pipes to the command."""

import errno
import io
import os
import signal
import subprocess
import sys
import weakref
from typing import Any

# The command learns of the input's end, and of Python's death, when the last copy of these is closed.
WRITING_ENDS: weakref.WeakSet[io.FileIO] = weakref.WeakSet()


def close_writing_ends() -> None:
    for end in WRITING_ENDS:
        end.close()


if sys.platform == "win32":
    import msvcrt

    # This is also what a write gives whose reader has gone.
    CLOSED = (errno.EPIPE, errno.EINVAL)

    def pipe() -> tuple[io.FileIO, io.FileIO]:
        reading, writing = os.pipe()
        return io.FileIO(reading, "r"), io.FileIO(writing, "w")

    def passing(end: io.FileIO) -> tuple[int, dict[str, Any]]:
        """The number by which a child knows this end, and what `Popen` needs to pass it on."""
        handle = msvcrt.get_osfhandle(end.fileno())
        os.set_handle_inheritable(handle, True)
        return handle, {"startupinfo": subprocess.STARTUPINFO(lpAttributeList={"handle_list": [handle]})}

    def block_sigpipe() -> None:
        """Windows has none."""

else:
    import fcntl

    CLOSED = (errno.EPIPE,)
    os.register_at_fork(after_in_child=close_writing_ends)

    def pipe() -> tuple[io.FileIO, io.FileIO]:
        reading, writing = os.pipe()
        # In a Python that has closed a standard stream, the pipe could take that one's number.
        with io.FileIO(reading, "r"):
            return io.FileIO(fcntl.fcntl(reading, fcntl.F_DUPFD_CLOEXEC, 3), "r"), io.FileIO(writing, "w")

    def passing(end: io.FileIO) -> tuple[int, dict[str, Any]]:
        """The number by which a child knows this end, and what `Popen` needs to pass it on."""
        return end.fileno(), {"pass_fds": [end.fileno()]}

    def block_sigpipe() -> None:
        """Makes this thread's writes to a closed pipe fail, even if the program lets the signal kill it."""
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGPIPE])


def write_all(file: io.RawIOBase, block: bytes) -> None:
    # An unbuffered file may take only a part.
    while block:
        taken = file.write(block)
        if taken is None:
            raise BlockingIOError("the output is non-blocking, and full")
        block = block[taken:]


def send(end: io.FileIO, block: bytes) -> bool:
    """Whether the command still reads. If it does not, it says why where that is a failure."""
    try:
        write_all(end, block)
    except OSError as error:
        if error.errno not in CLOSED:
            raise
        return False
    return True
