"""Timing whole processes against each other."""

import hashlib
import os
import random
import resource
import signal
import subprocess
import threading
import time
from dataclasses import dataclass
from pathlib import Path

SECONDS_ALLOWED = 600
# A runaway peer fails by itself rather than taking the machine with it.
MEMORY_ALLOWED = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") * 9 // 10


@dataclass(frozen=True)
class Entrant:
    name: str
    command: list[str]
    # A file to feed to the command through `cat`.
    piped: Path | None = None
    # Entrants with the same answer must write the same bytes.
    answer: str | None = "the same"
    # For tools that are only there for orientation, and slow.
    once: bool = False


@dataclass(frozen=True)
class Result:
    seconds: float
    peak_mib: float


def cap_memory() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_ALLOWED, MEMORY_ALLOWED))


def run(entrant: Entrant, output: Path) -> Result:
    """The peak is that of the largest process, and never below the race's own size at the fork."""
    output.unlink(missing_ok=True)
    with output.open("wb") as out:
        started = time.perf_counter()
        feeder = subprocess.Popen(["cat", entrant.piped], stdout=subprocess.PIPE) if entrant.piped else None
        process = subprocess.Popen(
            entrant.command,
            stdin=feeder.stdout if feeder else subprocess.DEVNULL,
            stdout=out,
            cwd=output.parent,
            env=os.environ | {"TMPDIR": str(output.parent), "LC_ALL": "C"},
            start_new_session=True,
            preexec_fn=cap_memory,  # noqa: PLW1509 (the only other thread is a timer, between runs)
        )
        watchdog = threading.Timer(SECONDS_ALLOWED, os.killpg, [process.pid, signal.SIGKILL])
        watchdog.start()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
    watchdog.cancel()
    watchdog.join()
    process.returncode = os.waitstatus_to_exitcode(status)
    if feeder:
        feeder.kill()
        feeder.communicate()
    if process.returncode:
        raise SystemExit(f"{entrant.name} ended with {process.returncode}: {entrant.command}")
    return Result(seconds, usage.ru_maxrss / 1024)


def race(entrants: list[Entrant], folder: Path, rounds: int) -> dict[str, Result]:
    """Runs the entrants by turns. Gives each one's best time and highest peak."""
    output = folder / "output"
    best: dict[str, Result] = {}
    answers: dict[str, tuple[str, str]] = {}
    for number in range(rounds):
        # A run is slowed or sped by the memory that the one before it freed, so the order varies.
        later = [entrant for entrant in entrants if not entrant.once]
        for entrant in random.Random(number).sample(later, len(later)) if number else entrants:
            result = run(entrant, output)
            before = best.get(entrant.name, result)
            best[entrant.name] = Result(min(before.seconds, result.seconds), max(before.peak_mib, result.peak_mib))
            if number == 0 and entrant.answer:
                with output.open("rb") as written:
                    digest = hashlib.file_digest(written, "sha256").hexdigest()
                first, expected = answers.setdefault(entrant.answer, (entrant.name, digest))
                if digest != expected:
                    raise SystemExit(f"{entrant.name} and {first} wrote different bytes: {entrant.command}")
    output.unlink()
    return best
