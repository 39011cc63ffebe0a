"""A function for each command."""

from __future__ import annotations

import collections
import io
import os
import sys
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, BinaryIO

from . import _keywords
from ._arguments import Inputs, Output, Path, Writable, files, flags, path
from ._feed import BLOCK, Feed
from ._output import CheckedOutput, writing
from ._process import Process
from ._results import Error, Report

if sys.version_info >= (3, 11):
    from typing import Unpack
elif TYPE_CHECKING:
    from typing_extensions import Unpack
else:
    # `typing.get_type_hints` needs something of this name that takes a subscript.
    Unpack = collections.defaultdict(lambda: object)

# How long `stream` waits for a wrong call to fail. It decides only where the error is raised.
MOMENT_SECONDS = 0.5


def sort(inputs: Inputs, output: Output, **keywords: Unpack[_keywords.Sort]) -> Report:
    """Sorts a table, a log or plain lines by keys and tiers."""
    return run("sort", inputs, *directed(output, keywords))


def merge(inputs: Inputs, output: Output, **keywords: Unpack[_keywords.Merge]) -> Report:
    """Merges sorted inputs into one."""
    return run("merge", inputs, *directed(output, keywords))


def dedupe(inputs: Inputs, output: Output, **keywords: Unpack[_keywords.Dedupe]) -> Report:
    """Keeps one record for each distinct key, in input order."""
    return run("dedupe", inputs, *directed(output, keywords))


def shuffle(inputs: Inputs, output: Output, **keywords: Unpack[_keywords.Shuffle]) -> Report:
    """Puts records in a random order, or takes an even sample."""
    return run("shuffle", inputs, *directed(output, keywords))


def filter(inputs: Inputs, output: Output, **keywords: Unpack[_keywords.Filter]) -> Report:
    """Keeps the records that meet conditions, or that another file has or lacks, in input order."""
    return run("filter", inputs, *directed(output, keywords))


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
    with prepare(command.rstrip("_"), inputs, keywords) as process:
        process.start(is_read=True, feeds_itself=True)
        output = CheckedOutput(process)
        file = io.BufferedReader(output, BLOCK)
        try:
            # A wrong call fails at once, and best raises here rather than inside a reader.
            output.fetch(MOMENT_SECONDS)
            yield file
        except BaseException:
            # The run's failure is raised below as it was, whatever a reader has made of it.
            if output.failure is None:
                raise
        finally:
            output.close()
        conclude(process)


def prepare(command: str, inputs: Inputs, keywords: Mapping[str, object]) -> Process:
    names = files(inputs)
    feed = None if names else Feed(inputs, b"\0" if keywords.get("zero_terminated") else b"\n")
    return Process([command, "--message-format=json", *flags(keywords)], names, feed)


def directed(output: Output, keywords: Mapping[str, object]) -> tuple[Mapping[str, object], Writable | None]:
    """The keywords with the output's path, or else with the file to copy the output to."""
    if isinstance(output, str | os.PathLike):
        return {**keywords, "output": path(output)}, None
    if isinstance(output, io.TextIOBase) or not hasattr(output, "write"):
        raise TypeError(f"an output is a path or a binary file, not {type(output).__name__}")
    return keywords, output


def run(command: str, inputs: Inputs, keywords: Mapping[str, object], file: Writable | None = None) -> Report:
    with writing(file) as write, prepare(command, inputs, {**keywords, "stats": True}) as process:
        # The input and the output stay on the caller's thread, to which a database cursor may be bound.
        process.start(is_read=file is not None, feeds_itself=False)
        while block := process.read():
            write(block)
        if file is not None and hasattr(file, "flush"):
            file.flush()
        conclude(process)
    return process.report


def conclude(process: Process) -> None:
    # A warning may raise, so it comes before the commit.
    for warning in process.warnings:
        # Past this function and two more, to the caller's line.
        warnings.warn(warning, stacklevel=4)
    process.commit()
