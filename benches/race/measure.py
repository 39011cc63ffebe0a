"""Timing whole processes against each other."""

import os
import random
import resource
import shutil
import signal
import subprocess
import threading
import time
from dataclasses import dataclass
from pathlib import Path

from facts import PARTS

SECONDS_ALLOWED = 600
# A runaway peer fails by itself rather than taking the machine with it.
MEMORY_ALLOWED = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") * 3 // 4
# Against the best time of any peer so far: when a peer is stopped, and when it gets no more rounds.
HOPELESS, FAR_BEHIND = 1.3, 1.15
SAME_BYTES = f'{{ gzip -dcf "$1" && if [ -d {PARTS} ]; then cat {PARTS}/*; fi; }} | cksum'


class RaceError(Exception):
    """An entrant failed, or gave a wrong answer."""


@dataclass(frozen=True)
class Entrant:
    name: str
    command: list[str]
    # A file to feed to the command through `cat`.
    piped: Path | None = None
    # Shell commands that read the output, "$1". Each has to succeed, and print the same for all who have it.
    checks: tuple[str, ...] = (SAME_BYTES,)
    is_peer: bool = False
    # For runs that are only there to be compared with.
    once: bool = False


@dataclass(frozen=True)
class Result:
    seconds: float
    peak_mib: float
    processor_seconds: float
    was_stopped: bool = False


def cap_memory() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_ALLOWED, MEMORY_ALLOWED))


def remove(output: Path) -> None:
    output.unlink(missing_ok=True)
    shutil.rmtree(output.with_name(PARTS), ignore_errors=True)


def run(entrant: Entrant, output: Path, seconds_allowed: float) -> Result:
    """The peak is that of the largest process, and never below the race's own size at the fork."""
    remove(output)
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
            preexec_fn=cap_memory if entrant.is_peer else None,  # noqa: PLW1509 (the timer is not running yet)
        )
        watchdog = threading.Timer(seconds_allowed, os.killpg, [process.pid, signal.SIGKILL])
        watchdog.start()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
    watchdog.cancel()
    watchdog.join()
    process.returncode = os.waitstatus_to_exitcode(status)
    if feeder:
        feeder.kill()
        feeder.communicate()
    was_stopped = process.returncode == -signal.SIGKILL and seconds_allowed <= seconds < SECONDS_ALLOWED
    if process.returncode and not was_stopped:
        raise RaceError(f"{entrant.name} ended with {process.returncode}: {entrant.command}")
    return Result(seconds, usage.ru_maxrss / 1024, usage.ru_utime + usage.ru_stime, was_stopped)


def check(entrant: Entrant, output: Path, answers: dict[str, tuple[str, str]]) -> None:
    """`answers` has, for each check, who had it first and what it printed."""
    for script in entrant.checks:
        command = ["bash", "-o", "pipefail", "-c", script, "check", str(output)]
        ran = subprocess.run(command, cwd=output.parent, stdout=subprocess.PIPE, text=True, check=False)
        first, expected = answers.setdefault(script, (entrant.name, ran.stdout))
        if ran.returncode or ran.stdout != expected:
            raise RaceError(
                f"{entrant.command}\n{script} gave {ran.stdout!r} for {entrant.name}, {expected!r} for {first}"
            )


def race(entrants: list[Entrant], folder: Path, rounds: int) -> dict[str, Result]:
    """Runs the entrants by turns. Gives each one's best times and highest peak."""
    output = folder / "output"
    best: dict[str, Result] = {}
    answers: dict[str, tuple[str, str]] = {}
    best_peer = float("inf")
    for number in range(rounds):
        for entrant in entrants:
            is_optional = entrant.is_peer and number == 0
            result = run(
                entrant, output, min(HOPELESS * best_peer, SECONDS_ALLOWED) if is_optional else SECONDS_ALLOWED
            )
            if number > 0:
                before = best[entrant.name]
                result = Result(
                    min(before.seconds, result.seconds),
                    max(before.peak_mib, result.peak_mib),
                    min(before.processor_seconds, result.processor_seconds),
                )
            elif not result.was_stopped:
                check(entrant, output, answers)
            best[entrant.name] = result
            if entrant.is_peer:
                best_peer = min(best_peer, result.seconds)
        entrants = [
            entrant
            for entrant in entrants
            if not entrant.once and not (entrant.is_peer and best[entrant.name].seconds > FAR_BEHIND * best_peer)
        ]
        # A run is slowed or sped by the memory that the one before it freed, so the order varies.
        random.Random(number).shuffle(entrants)
    remove(output)
    return best
