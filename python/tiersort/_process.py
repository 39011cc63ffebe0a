"""One run of the command. Each of its streams has a thread to itself, so none can block the others."""

import io
import json
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from typing import IO, Any, cast

from ._arguments import BLOCK, Writable
from ._executable import executable
from ._feed import Feed
from ._results import Error, Report, Warning

# How long a process that is told to end may take to clean up.
GRACE_SECONDS = 10

if sys.platform == "win32":
    # Only a process that leads a group can be told to end; `terminate` would leave its files behind.
    CREATION_FLAGS = subprocess.CREATE_NEW_PROCESS_GROUP
    END_SIGNAL = signal.CTRL_BREAK_EVENT
else:
    CREATION_FLAGS = 0
    END_SIGNAL = signal.SIGTERM


class Process:
    def __init__(self, arguments: list[str], *, is_fed: bool, is_read: bool) -> None:
        self._feed = Feed() if is_fed else None
        try:
            self._child = subprocess.Popen(
                [executable(), *arguments],
                stdin=self._feed.far_end if self._feed else None,
                stdout=subprocess.PIPE if is_read else None,
                stderr=subprocess.PIPE,
                creationflags=CREATION_FLAGS,
            )
        finally:
            if self._feed:
                self._feed.far_end.close()
        self.output = cast(io.BufferedReader, self._child.stdout)
        self.warnings: list[Warning] = []
        self.report: Report | None = None
        self._error: Error | None = None
        # What the command said that is no message, as when it crashes.
        self._noise: list[str] = []
        # What the caller's own input or output raised.
        self._raised: BaseException | None = None
        self._was_stopped = False
        self._listener = self.in_background(self._listen)

    def in_background(self, work: Callable[[], object]) -> threading.Thread:
        def guarded() -> None:
            try:
                work()
            except BaseException as error:  # noqa: BLE001 (the caller raises it)
                self._fail(error)

        # The caller's iterable may never return, which must not keep Python from exiting.
        thread = threading.Thread(target=guarded, name="tiersort", daemon=True)
        thread.start()
        return thread

    def feed(self, blocks: Iterator[bytes]) -> None:
        feed = cast(Feed, self._feed)
        try:
            for block in blocks:
                if self._was_stopped:
                    self._child.wait()
                    break
                try:
                    feed.file.write(block)
                except OSError:
                    # The command has stopped reading, and says why if that is a failure.
                    break
        except BaseException as error:  # noqa: BLE001 (the caller raises it)
            self._fail(error)
        # Not before a stopped command is gone: it would take what it has for the whole input.
        feed.end()

    def copy_output(self, file: Writable) -> None:
        with self.output:
            while block := self.output.read1(BLOCK):
                write_all(file, block)
        if hasattr(file, "flush"):
            file.flush()

    def stop(self) -> None:
        """Ends the process if it still runs. It then commits nothing."""
        if self._child.poll() is not None:
            return
        self._was_stopped = True
        try:
            self._child.send_signal(END_SIGNAL)
            self._child.wait(GRACE_SECONDS)
        # Windows passes no signal without a console, which Python 3.10 reports as a SystemError.
        except (OSError, SystemError, subprocess.TimeoutExpired):
            pass
        finally:
            self._child.kill()
            self._child.wait()

    def failure(self) -> BaseException | None:
        """Waits for the end, and tells what went wrong. To have been stopped is no failure."""
        status = self._child.wait()
        self._listener.join()
        if self._raised or self._error:
            return self._raised or self._error
        if status == 0 or self._was_stopped:
            return None
        ending = f"was killed by signal {-status}" if status < 0 else f"ended with status {status}"
        return Error(f"the command {ending}", help=self._noise)

    def _fail(self, error: BaseException) -> None:
        if self._raised is None:
            self._raised = error
        self.stop()

    def _listen(self) -> None:
        with cast(IO[bytes], self._child.stderr) as lines:
            for line in lines:
                try:
                    fields = json.loads(line)
                except ValueError:
                    fields = None
                if isinstance(fields, dict):
                    self._hear(fields)
                else:
                    self._noise.append(line.decode(errors="replace").rstrip())

    def _hear(self, fields: dict[str, Any]) -> None:
        if "level" not in fields:
            self.report = Report(**{"tiers": [], **fields})
        elif fields["level"] == "error":
            self._error = Error(**fields)
        else:
            self.warnings.append(Warning(**fields))


def write_all(file: Writable, block: bytes) -> None:
    if not isinstance(file, io.RawIOBase):
        file.write(block)
        return
    # An unbuffered file may take only a part.
    while block:
        taken = file.write(block)
        if taken is None:
            raise BlockingIOError("the output is non-blocking, and full")
        block = block[taken:]


class CheckedOutput(io.RawIOBase):
    """The output of a process, which raises in place of ending if the run has failed.

    It has no `fileno`, since a reader that went by the descriptor would miss that.
    """

    def __init__(self, process: Process) -> None:
        self._process = process
        self.failure: BaseException | None = None

    def check_start(self, seconds: float) -> None:
        """Raises if the run fails within this time, before it has written anything."""
        waiting = self._process.in_background(self._process.output.peek)
        waiting.join(seconds)
        if not waiting.is_alive() and not self._process.output.peek():
            self._check_end()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:  # noqa: ANN401 (collections.abc.Buffer needs Python 3.12)
        length = self._process.output.readinto1(buffer)
        if length == 0:
            self._check_end()
        return length

    def close(self) -> None:
        self._process.stop()
        self._process.output.close()
        super().close()

    def _check_end(self) -> None:
        self.failure = self._process.failure()
        if self.failure:
            raise self.failure
