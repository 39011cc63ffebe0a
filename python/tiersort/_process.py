"""One run of the command.

Each pipe has one thread, and nothing else touches it. The caller's thread only waits for queues, in short turns, so
that Ctrl-C reaches it on every system. The command commits nothing until `commit` tells it to: see src/cli/caller.rs.
"""

import contextlib
import io
import json
import os
import subprocess
import threading
from collections.abc import Callable, Iterator
from queue import Empty, SimpleQueue
from typing import Any, cast

from . import _pipes
from ._executable import executable
from ._feed import BLOCK, Feed
from ._results import Error, Report, Warning

# How long a wait may keep Ctrl-C from being noticed.
TURN_SECONDS = 0.1
# How long the caller's iterable may take to give up its turn, once the run is over.
FEED_SECONDS = 0.5
# How long a process that is told to end may take to clean up, before it is killed.
GRACE_SECONDS = 10

COMMIT, STOP = b"y", b"n"


class Process:
    """Leaving its `with` block ends the process."""

    def __init__(self, arguments: list[str], files: list[str], feed: Feed | None) -> None:
        if any("\0" in name for name in files):
            raise ValueError("embedded null byte")
        self._arguments = arguments
        self._names = b"".join(b"+%b\0" % os.fsencode(name) for name in files) + b"\0"
        self._feed = feed
        self._blocks = feed.blocks() if feed else iter(())
        self._child: subprocess.Popen[bytes] | None = None
        self._feeder: threading.Thread | None = None
        # For the caller's thread: a block of output, an empty one at the end, or None to ask for input.
        self._events: SimpleQueue[bytes | None] = SimpleQueue()
        self._input: SimpleQueue[bytes] = SimpleQueue()
        # One entry for each block of output that has been taken, so that few are held.
        self._taken: SimpleQueue[None] = SimpleQueue()
        # Only the first answer counts.
        self._answers: SimpleQueue[bytes] = SimpleQueue()
        self._has_outcome = threading.Event()
        self._has_ended = False
        self._was_stopped = False
        # Whether the work has succeeded, and the command only waits to commit.
        self.is_done = False
        self.warnings: list[Warning] = []
        self.report = Report()
        self._error: Error | None = None
        # What the command said that is no message, as when it crashes.
        self._noise: list[str] = []
        # What was raised on another thread, as by the caller's own input.
        self._raised: BaseException | None = None

    def __enter__(self) -> "Process":  # noqa: PYI034 (Self needs Python 3.11)
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        if self._feeder:
            self._feeder.join(FEED_SECONDS)

    def start(self, *, is_read: bool, feeds_itself: bool) -> None:
        """Unless it `feeds_itself`, the input is fetched by `read`, on the caller's thread."""
        far_end, control = _pipes.pipe()
        with far_end:
            _pipes.WRITING_ENDS.add(control)
            self._in_background(lambda: self._control(control))
            number, passing = _pipes.passing(far_end)
            self._child = child = subprocess.Popen(
                [executable(), *self._arguments],
                bufsize=0,
                stdin=subprocess.PIPE if self._feed else None,
                stdout=subprocess.PIPE if is_read else None,
                stderr=subprocess.PIPE,
                env={**os.environ, "TIERSORT_CALLER": str(number)},
                **passing,
            )
        self._listener = self._in_background(lambda: self._listen(child))
        self._in_background(lambda: self._read_output(cast(io.FileIO | None, child.stdout)))
        if stdin := cast(io.FileIO | None, child.stdin):
            _pipes.WRITING_ENDS.add(stdin)
            blocks = self._blocks if feeds_itself else self._ask_for_input()
            self._feeder = self._in_background(lambda: self._write_input(stdin, blocks))

    def read(self, seconds: float | None = None) -> bytes:
        """The next block of output, or an empty one at the end of a run that has not failed.

        It is also empty if nothing happens for `seconds`.
        """
        while not self._has_ended:
            try:
                event = self._events.get(timeout=seconds or TURN_SECONDS)
            except Empty:
                if seconds:
                    return b""
                continue
            if event is None:
                self._input.put(next(self._blocks, b""))
            elif event:
                self._taken.put(None)
                return event
            else:
                self._has_ended = True
        if self._was_stopped or not self.is_done:
            self._check_end()
        return b""

    def commit(self) -> None:
        """Puts the outputs in place, or raises the run's failure. To have been stopped is none."""
        self._answers.put(COMMIT)
        self._check_end()

    def fail(self, error: BaseException) -> None:
        if self._raised is None:
            self._raised = error
        self.stop()

    def stop(self) -> None:
        """Ends the process if it still runs. It then commits nothing. Any thread may call it."""
        self._answers.put(STOP)
        self._was_stopped = True
        try:
            if self._child:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    self._child.wait(GRACE_SECONDS)
        finally:
            if self._child:
                self._child.kill()
                self._child.wait()
            # Not before the command is gone: it would take what it has for the whole input.
            if self._feed:
                self._feed.stop()
            self._input.put(b"")
            self._taken.put(None)

    def _check_end(self) -> None:
        while self._listener.is_alive():
            self._listener.join(TURN_SECONDS)
        status = cast("subprocess.Popen[bytes]", self._child).wait()
        if status == 0 and self.is_done:
            return
        if (failure := self._error if self._raised is None else self._raised) is not None:
            raise failure
        if self._was_stopped:
            return
        if status == 0:
            raise Error("the output was closed by its reader before the end")
        ending = f"was killed by signal {-status}" if status < 0 else f"ended with status {status}"
        raise Error(f"the command {ending}", help=self._noise)

    def _in_background(self, work: Callable[[], object]) -> threading.Thread:
        def guarded() -> None:
            try:
                work()
            except BaseException as error:  # noqa: BLE001 (the caller raises it)
                self.fail(error)

        # The caller's iterable may never return, which must not keep Python from exiting.
        thread = threading.Thread(target=guarded, name="tiersort", daemon=True)
        thread.start()
        return thread

    def _control(self, pipe: io.FileIO) -> None:
        _pipes.block_sigpipe()
        with pipe:
            if _pipes.send(pipe, self._names):
                _pipes.send(pipe, self._answers.get())

    def _ask_for_input(self) -> Iterator[bytes]:
        self._events.put(None)
        while block := self._input.get():
            # The next block is made while this one is written.
            self._events.put(None)
            yield block

    def _write_input(self, pipe: io.FileIO, blocks: Iterator[bytes]) -> None:
        with pipe:
            try:
                _pipes.block_sigpipe()
                for block in blocks:
                    if not _pipes.send(pipe, block):
                        break
            except BaseException as error:  # noqa: BLE001 (the caller raises it)
                # The run has to end before its input does.
                self.fail(error)

    def _read_output(self, pipe: io.FileIO | None) -> None:
        with pipe or contextlib.nullcontext():
            try:
                while pipe and not self._was_stopped and (block := pipe.read(BLOCK)):
                    self._events.put(block)
                    self._taken.get()
            except BaseException as error:  # noqa: BLE001 (the caller raises it)
                self.fail(error)
            self._has_outcome.wait()
        self._events.put(b"")

    def _listen(self, child: "subprocess.Popen[bytes]") -> None:
        try:
            with io.BufferedReader(cast(io.FileIO, child.stderr)) as lines:
                for line in lines:
                    self._hear(line.decode(errors="replace").rstrip())
            child.wait()
        finally:
            self._end_work()

    def _end_work(self) -> None:
        self._has_outcome.set()
        if self._feed:
            self._feed.stop()

    def _hear(self, line: str) -> None:
        if line == "done":
            self.is_done = True
            self._end_work()
        elif (fields := parsed(line)) is None:
            self._noise.append(line)
        elif "level" not in fields:
            self.report = Report(**{"tiers": [], **fields})
        elif fields["level"] == "error":
            self._error = Error(**fields)
        else:
            self.warnings.append(Warning(**fields))


def parsed(line: str) -> dict[str, Any] | None:
    try:
        fields = json.loads(line)
    except ValueError:
        return None
    return fields if isinstance(fields, dict) else None
