"""A function for each command."""

from __future__ import annotations

import io
import os
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, BinaryIO

from . import _keywords
from ._arguments import BLOCK, Inputs, Output, Path, Writable, files_or_blocks, flags, path
from ._process import CheckedOutput, Process
from ._results import Error, Report

if TYPE_CHECKING:
    from typing_extensions import Unpack

# How long to wait for a stream to start, or for the caller's iterable to give up its turn.
MOMENT_SECONDS = 0.5


def sort(inputs: Inputs, output: Output, **keywords: Unpack[_keywords.Sort]) -> Report:
    """Sorts a table, a log or plain lines by keys and tiers."""
    return run("sort", inputs, *directed(output, keywords))


def merge(inputs: Inputs, output: Output, **keywords: Unpack[_keywords.Sort]) -> Report:
    """Merges sorted inputs into one."""
    return run("merge", inputs, *directed(output, keywords))


def dedupe(inputs: Inputs, output: Output, **keywords: Unpack[_keywords.Dedupe]) -> Report:
    """Keeps one record for each distinct key, in input order."""
    return run("dedupe", inputs, *directed(output, keywords))


def count(inputs: Inputs, output: Output, **keywords: Unpack[_keywords.Count]) -> Report:
    """Counts the records of each distinct key."""
    return run("count", inputs, *directed(output, keywords))


def invite(inputs: Inputs, output: Output, **keywords: Unpack[_keywords.Invite]) -> Report:
    """Lists teachers and doctors first, with honorifics."""
    return run("invite", inputs, *directed(output, keywords))


def class_(inputs: Inputs, output: Output, **keywords: Unpack[_keywords.Class]) -> Report:
    """Lists names from the highest social class to the lowest."""
    return run("class", inputs, *directed(output, keywords))


def split(inputs: Inputs, into: Path, **keywords: Unpack[_keywords.Split]) -> Report:
    """Writes a file for each tier, value or part, into a new or empty folder."""
    return run("split", inputs, {**keywords, "into": path(into)})


def check(inputs: Inputs, **keywords: Unpack[_keywords.Check]) -> bool:
    """Whether the records are in order. Any other failure raises."""
    try:
        run("check", inputs, keywords)
    except Error as error:
        if error.kind == "out-of-order":
            return False
        raise
    return True


@contextmanager
def stream(command: str, inputs: Inputs, **keywords: Unpack[_keywords.Stream]) -> Iterator[BinaryIO]:
    """Gives a command's output as a binary file.

    A failed run raises in place of the file's end, or else when the block ends. Leaving early ends the process.
    An input that is a file or an iterable is read on another thread.
    """
    process, blocks = start(command.rstrip("_"), inputs, keywords, is_read=True)
    feeder = process.in_background(lambda: process.feed(blocks)) if blocks else None
    output = CheckedOutput(process)
    file = io.BufferedReader(output, BLOCK)
    try:
        # A wrong call fails at once, and best raises here rather than inside a reader.
        output.check_start(MOMENT_SECONDS)
        yield file
    except BaseException:
        # The run's failure is raised below as it was, whatever a reader has made of it.
        if output.failure is None:
            raise
    finally:
        output.close()
        if feeder:
            feeder.join(MOMENT_SECONDS)
    conclude(process)


def start(
    command: str, inputs: Inputs, keywords: Mapping[str, object], *, is_read: bool
) -> tuple[Process, Iterator[bytes] | None]:
    """The running process, and what it has yet to be fed."""
    files, blocks = files_or_blocks(inputs, b"\0" if keywords.get("zero_terminated") else b"\n")
    arguments = [command, "--message-format=json", *flags(keywords), "--", *files]
    return Process(arguments, is_fed=blocks is not None, is_read=is_read), blocks


def directed(output: Output, keywords: Mapping[str, object]) -> tuple[Mapping[str, object], Writable | None]:
    """The keywords with the output's path, or else with the file to copy the output to."""
    if isinstance(output, str | os.PathLike):
        return {**keywords, "output": path(output)}, None
    if isinstance(output, io.TextIOBase) or not hasattr(output, "write"):
        raise TypeError(f"an output is a path or a binary file, not {type(output).__name__}")
    return keywords, output


def run(command: str, inputs: Inputs, keywords: Mapping[str, object], file: Writable | None = None) -> Report:
    process, blocks = start(command, inputs, {**keywords, "stats": True}, is_read=file is not None)
    try:
        copier = process.in_background(lambda: process.copy_output(file)) if file is not None else None
        # On the caller's thread, to which a database cursor may be bound.
        if blocks:
            process.feed(blocks)
        if copier:
            copier.join()
        conclude(process)
    finally:
        process.stop()
    if process.report is None:
        raise Error("the output was closed by its reader before the end")
    return process.report


def conclude(process: Process) -> None:
    failure = process.failure()
    for warning in process.warnings:
        # Past this function and two more, to the caller's line.
        warnings.warn(warning, stacklevel=4)
    if failure:
        raise failure
