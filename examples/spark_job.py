"""Runs a tiersort order on Apache Spark.

    spark-submit [Spark's options] spark_job.py --output DIR -- invite|class|sort [its flags] FILE...

`cat DIR/part-*` is what the same command writes on one machine. Each FILE, or file in a folder, is
one task, and has to be at the same path on every executor. tiersort, found on PATH or shipped with
`--files`, reads it and makes the keys. Spark shuffles, retries and commits. No record passes through
the driver.

Exit codes are tiersort's: 2 for a wrong call, 3 for bad input, 4 for a failure of the system.
"""

import argparse
import getopt
import json
import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from pyspark import RDD, SparkFiles, StorageLevel
from pyspark.sql import SparkSession, functions

WRONG_CALL, BAD_INPUT, SYSTEM_FAILED = 2, 3, 4

# Every flag of invite, class and sort is in one of these two. As in getopt, "=" marks those that take a value.
FORWARDED = [
    *("key=", "reverse", "extract=", "relabel=", "with-filename", "name=", "title=", "class="),
    *("since=", "until=", "only=", "grep="),
    *("decimal=", "date-format=", "zone=", "year=", "locale=", "missing=", "encoding="),
    *("format=", "delimiter=", "quote=", "escape=", "zero-terminated", "record-start="),
    *("header", "no-header", "header-lines=", "comment=", "skip=", "strict", "allow="),
    *("memory=", "temp-dir=", "threads=", "no-progress"),
]
REFUSED = {
    **dict.fromkeys(
        ["unique", "limit=", "limit-per-tier=", "group="], "it needs all records in one place; apply it to the parts"
    ),
    **dict.fromkeys(["rejects=", "max-rejects="], "set invalid records aside first, with tiersort on each file"),
    **dict.fromkeys(["compress=", "compress-level="], "compress the parts afterwards"),
    **dict.fromkeys(["stats", "stats-file=", "progress"], "Spark's own pages show the counts and the progress"),
    **dict.fromkeys(["keyed", "shard="], "the job gives it to each task itself"),
    "message-format=": "Spark writes lines of its own on standard error",
    **dict.fromkeys(["rows=", "bytes=", "into="], "give sort, with --output and --parts before the --"),
    **dict.fromkeys(["keep=", "duplicates", "top="], "dedupe and count need one machine; apply them to the parts"),
    "seed=": "shuffle needs one machine; apply it to the files or the parts",
    **dict.fromkeys(["in=", "not-in="], "a set needs one machine; apply tiersort filter to the parts"),
    "footer-start=": "a footer has no key to be shuffled by; cut the footers off first",
    "output=": "name a folder with --output, before the --",
    "help": "see tiersort help, or put --help before the --",
}
SHORT = {
    "k": "key=",
    "r": "reverse",
    "d": "delimiter=",
    "t": "delimiter=",
    "z": "zero-terminated",
    "u": "unique",
    "o": "output=",
    "m": "memory=",
    "S": "memory=",
    "T": "temp-dir=",
    "j": "threads=",
    "h": "help",
}

# tiersort looks at earlier files only until one has records, so a shard need not be told of all.
EARLIER_FILES = 500
BYTES_PER_PART = 128 << 20
# Parts are numbered with five digits, and their names have to sort.
MAX_PARTS = 100_000
# Shards that share nothing would each take half of their machine.
DEFAULT_LIMITS = {"--memory": "256MiB", "--threads": "1"}
ESCAPE = re.compile(rb"\\(0000|.)")
UNESCAPED = {b"\\": b"\\", b"n": b"\n", b"r": b"\r", b"0000": b"\0"}
# How a warning or a note ends.
DOUBT_KIND = re.compile(r"--allow ([a-z-]+)\Z")


@dataclass(frozen=True)
class Job:
    command: list[str]
    is_strict: bool
    files: list[str]
    output: str
    parts: int | None
    # Where the job was submitted: relative paths, those of tier files too, start there.
    folder: str


@dataclass
class Shard:
    """What the driver learns of one run of tiersort."""

    status: int = 0
    # Its error, or else its warnings and notes.
    said: str = ""
    # From `--stats`, if it succeeded.
    doubts: list[str] = field(default_factory=list)
    has_records: bool = False
    facts: set[str] = field(default_factory=set)
    absent_columns: set[str] = field(default_factory=set)
    # The first two tiers that have records. Of any two, one is listed and not `*`.
    tiers: list[int] = field(default_factory=list)
    # The header and what stands above it, if this file's is the one to be written.
    preamble: bytes = b""
    least_key: bytes | None = None
    last_bytes: set[bytes] = field(default_factory=set)
    size: int = 0

    def take_stats(self, stats: dict[str, Any]) -> None:
        self.doubts = [kind for text in stats["warnings"] + stats["notes"] for kind in DOUBT_KIND.findall(text)]
        self.has_records = stats["records"] > 0
        self.facts = set(stats.get("facts", []))
        self.absent_columns = set(stats.get("absent_columns", []))
        self.tiers = [rank for rank, tier in enumerate(stats.get("tiers", [])) if tier["count"]][:2]


class Failure(Exception):
    """Its arguments are an exit status and a message."""


def wrong_call(message: str) -> Failure:
    return Failure(WRONG_CALL, f"spark_job.py: {message}")


def parse_call(call: list[str]) -> tuple[list[str], list[str]]:
    """The command with its flags, each as `--name` or `--name=value`; and the files."""
    letters = "".join(letter + ":" * name.endswith("=") for letter, name in SHORT.items())
    try:
        options, words = getopt.gnu_getopt(call, letters, [*FORWARDED, *REFUSED])
    except getopt.GetoptError as error:
        raise wrong_call(f"{error}; tiersort help lists the flags") from None
    flags = []
    for option, value in options:
        name = option[2:] or SHORT[option[1]]
        if name + "=" in (*FORWARDED, *REFUSED):
            name += "="
        if name in REFUSED:
            raise wrong_call(f"{option} cannot be honoured across machines: {REFUSED[name]}")
        # tiersort takes `-d=;` for `-d ;`.
        if option + value in call:
            value = value.removeprefix("=")
        flags.append(f"--{name}{value}")
    if len(words) < 2 or words[0] not in ("invite", "class", "sort"):
        raise wrong_call("after the --, give invite, class or sort, its flags, and files; the rest need one machine")
    if "-" in words:
        raise wrong_call("standard input cannot be read across machines; name files")
    given = {flag.partition("=")[0] for flag in flags}
    flags += [f"{name}={value}" for name, value in DEFAULT_LIMITS.items() if name not in given]
    return [words[0], *flags], words[1:]


def parse_arguments(arguments: list[str]) -> Job:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--output", required=True, metavar="DIR", help="the folder to write, which must be new")
    parser.add_argument("--parts", type=int, help="how many reducers (default: one a core or per 128 MiB of input)")
    dashes = arguments.index("--") if "--" in arguments else len(arguments)
    ours, early = parser.parse_known_args(arguments[:dashes])
    if ours.parts is not None and not 1 <= ours.parts <= MAX_PARTS:
        raise wrong_call(f"--parts is from 1 to {MAX_PARTS}")
    if not ours.output:
        raise wrong_call("--output needs the name of a folder")
    command, files = parse_call(early + arguments[dashes + 1 :])
    # What is a doubt in one file may be none among all, so only `judge` is strict.
    lenient = [flag for flag in command if flag != "--strict"]
    return Job(lenient, "--strict" in command, files, ours.output, ours.parts, os.getcwd())


def find_binary() -> str:
    shipped = SparkFiles.get("tiersort")
    if not os.path.exists(shipped):
        if found := shutil.which("tiersort"):
            return found
        raise RuntimeError("spark_job.py: tiersort is not on this executor's PATH; ship it with --files")
    if not os.access(shipped, os.X_OK):
        os.chmod(shipped, 0o755)
    return os.path.abspath(shipped)


def original_bytes(escaped: bytes) -> bytes:
    """Undoes the escapes of `--keyed`, as `printf '%b\\n'` would."""
    if b"\\" not in escaped:
        return escaped + b"\n"
    pieces = ESCAPE.split(escaped + b"\n")
    if pieces[-2] == b"c":
        del pieces[-2:]
    pieces[1::2] = [UNESCAPED[escape] for escape in pieces[1::2]]
    return b"".join(pieces)


def output_lines(job: Job, arguments: list[str], shard: Shard) -> Iterator[bytes]:
    """Runs tiersort, and notes in `shard` how it ended."""
    command = [find_binary(), *arguments]
    with tempfile.TemporaryFile() as errors:
        with subprocess.Popen(command, cwd=start_folder(job), stdout=subprocess.PIPE, stderr=errors) as process:
            yield from process.stdout or []
        errors.seek(0)
        shard.said = errors.read().decode(errors="replace").rstrip("\n")
    shard.status = process.returncode
    if shard.status not in (0, WRONG_CALL, BAD_INPUT):
        # The system failed, so Spark's retry may well succeed.
        raise RuntimeError(shard.said or f"spark_job.py: tiersort ended with status {shard.status}")


def start_folder(job: Job) -> str:
    return job.folder if os.path.isdir(job.folder) else os.curdir


def keyed_lines(job: Job, flags: list[str], files: list[str], shard: Shard) -> Iterator[bytes]:
    yield from output_lines(job, [*job.command, "--keyed", "--stats", *flags, "--", *files], shard)
    if shard.status == 0:
        shard.said, _, stats = shard.said.rpartition("\n")
        shard.take_stats(json.loads(stats))


def path_shown_as(start: str, name: bytes) -> str:
    """Undoes the escapes with which tiersort shows a path, unless they are part of it."""

    def original(escape: re.Match[bytes]) -> bytes:
        if escape[1]:
            return chr(int(escape[1], 16)).encode()
        return escape[0].decode("unicode_escape").encode("latin-1")

    if not os.path.lexists(os.path.join(start, os.fsdecode(name))):
        name = re.sub(rb"\\u\{([0-9a-f]+)\}|\\x[0-9a-f]{2}|\\[tnr]", original, name)
    return os.fsdecode(name)


def find_files(job: Job) -> tuple[list[str], Shard]:
    """The job's files with each folder's in its place, and what tiersort has to say about the folders."""
    start = start_folder(job)
    flags = [flag for flag in job.command if flag.startswith(("--allow=", "--memory="))]
    if {"--zero-terminated", "--delimiter=\\0"} & {*job.command}:
        flags.append("--zero-terminated")
    files, verdict = [], Shard()
    for name in job.files:
        if not os.path.isdir(os.path.join(start, name)):
            files.append(name)
            continue
        # This names the files in their order, each above a paragraph, and stops at one that is not text.
        shard = Shard()
        listing = b"".join(output_lines(job, ["inspect", "--format=lines", *flags, "--", name], shard))
        if shard.status != 0:
            return job.files, shard
        files += [path_shown_as(start, about.partition(b"\n")[0]) for about in listing.split(b"\n\n") if about]
        verdict = verdict if verdict.said else shard
    # Folders with no files are an empty input.
    return files or [os.devnull], verdict


def read_shard(job: Job, index: int) -> Iterator[tuple[bytes, bytes] | Shard]:
    """Each record, less its last byte, behind a key that no other has. Then the `Shard`."""
    files = [*job.files[: min(index, EARLIER_FILES)], job.files[index]]
    shard = Shard()
    for line in keyed_lines(job, [f"--shard={len(files)}"], files, shard):
        key, position, escaped = line[:-1].split(b"\t", 2)
        record = original_bytes(escaped)
        if not key:
            shard.preamble = record
            continue
        # File and position keep equal keys in input order, and let one tier span reducers.
        key = b"%s\t%08x%s" % (key, index, position)
        shard.least_key = shard.least_key or key
        shard.last_bytes.add(record[-1:])
        shard.size += len(record)
        yield key, record[:-1]
    yield shard


def witnesses(shards: list[Shard]) -> list[int]:
    """The first file to show each thing that bears on an error or a doubt. There are only a few."""
    ever_absent = {column for shard in shards for column in shard.absent_columns}
    first: dict[object, int] = {"file": 0}
    tiers: dict[int, int] = {}
    for index, shard in enumerate(shards):
        shown: list[object] = [*shard.doubts, *shard.facts]
        if shard.status:
            shown.append("error")
        if shard.preamble:
            shown.append("preamble")
        if shard.least_key:
            shown.append("chosen records")
        if shard.has_records:
            shown += ["records", *(("column", name) for name in ever_absent - shard.absent_columns)]
        for thing in shown:
            first.setdefault(thing, index)
        # Whether January follows December depends on the last January.
        first.update({("last", fact): index for fact in shard.facts if fact.endswith("january")})
        for rank in shard.tiers:
            tiers.setdefault(rank, index)
    return sorted({*first.values(), *list(tiers.values())[:2]})


def judge(job: Job, indices: list[int]) -> Shard:
    """Reads the witnesses together. Its error and its doubts are those of all the files on one machine."""
    verdict = Shard()
    flags = ["--limit=1", "--strict"] if job.is_strict else ["--limit=1"]
    for _ in keyed_lines(job, flags, [job.files[index] for index in indices], verdict):
        pass
    return verdict


def report(verdict: Shard) -> None:
    """Fails as that run of tiersort did, or passes on its warnings and notes."""
    if verdict.status:
        raise Failure(verdict.status, verdict.said)
    if verdict.said:
        print(verdict.said, file=sys.stderr)


def verify(shards: list[Shard], verdict: Shard) -> None:
    """Fails or warns as one machine would have."""
    for shard in [verdict, *shards]:
        if shard.status:
            report(shard)
    # Later shards are told of no file with records, so each would settle the format for itself.
    with_records = [index for index, shard in enumerate(shards) if shard.has_records]
    if sum(bool(shard.preamble) for shard in shards) > 1 or (with_records[1:] and with_records[0] >= EARLIER_FILES):
        raise wrong_call(f"the first {EARLIER_FILES} files have no records; leave them out")
    report(verdict)


def line_end(shards: list[Shard]) -> bytes:
    """Spark's text writer ends every record in the same way."""
    ends = {byte for shard in shards for byte in shard.last_bytes}
    if len(ends) > 1:
        raise Failure(BAD_INPUT, "spark_job.py: some records end in CR alone and some in LF; convert one kind")
    return ends.pop() if ends else b""


def save(spark: SparkSession, records: RDD[tuple[bytes, bytes]], shards: list[Shard], job: Job) -> None:
    preamble = b"".join(shard.preamble for shard in shards)
    least_key = min((shard.least_key for shard in shards if shard.least_key), default=None)
    if least_key is None and preamble:
        records = spark.sparkContext.parallelize([(b"", preamble[:-1])])
    end = line_end(shards) or preamble[-1:] or b"\n"

    size = sum(shard.size for shard in shards)
    parts = job.parts or min(max(spark.sparkContext.defaultParallelism, math.ceil(size / BYTES_PER_PART)), MAX_PARTS)
    frame = spark.createDataFrame(records, "key binary, record binary")
    ordered = frame.repartitionByRange(parts, "key").sortWithinPartitions("key")
    # The preamble rides on the first record, since it may be a byte-order mark with no line of its own.
    is_first = functions.col("key") == functions.lit(least_key)
    with_preamble = functions.concat(functions.lit(preamble), "record")
    text = functions.when(is_first, with_preamble).otherwise(functions.col("record"))
    # The cast relabels the bytes without decoding them.
    ordered.select(text.cast("string")).write.text(job.output, lineSep=end.decode())


def exists(spark: SparkSession, output: str) -> bool:
    """PySpark has no call of its own for this. Hadoop's knows every file system that Spark can write to."""
    context: Any = spark.sparkContext
    path = context._jvm.org.apache.hadoop.fs.Path(output)
    return bool(path.getFileSystem(context._jsc.hadoopConfiguration()).exists(path))


def run(spark: SparkSession, job: Job) -> None:
    if exists(spark, job.output):
        raise wrong_call(f"{job.output!r} exists already; remove it, or name another folder")
    context = spark.sparkContext
    # On an executor, since the driver may have neither tiersort nor the files.
    ((files, of_folders),) = context.parallelize([job], 1).map(find_files).collect()
    report(of_folders)
    job = replace(job, files=files)
    indices = context.parallelize(range(len(job.files)), len(job.files))
    read = indices.flatMap(lambda index: read_shard(job, index)).persist(StorageLevel.DISK_ONLY)
    shards = read.flatMap(lambda item: [item] if isinstance(item, Shard) else []).collect()
    (verdict,) = context.parallelize([witnesses(shards)], 1).map(lambda chosen: judge(job, chosen)).collect()
    verify(shards, verdict)
    save(spark, read.flatMap(lambda item: [] if isinstance(item, Shard) else [item]), shards, job)


def as_failure(error: Exception) -> Failure:
    if isinstance(error, Failure):
        return error
    # Spark wraps a task's message in pages of stack traces.
    ours = re.search(r"^RuntimeError: ((?:tiersort|spark_job\.py): .*(?:\n  \S.*)*)", str(error), re.MULTILINE)
    return Failure(SYSTEM_FAILED, ours[1] if ours else f"spark_job.py: Spark failed: {error}")


def main(arguments: list[str]) -> int:
    try:
        job = parse_arguments(arguments)
        with SparkSession.builder.appName("tiersort").getOrCreate() as spark:
            run(spark, job)
    except Exception as error:  # noqa: BLE001 (Python would exit with 1, which means "out of order")
        status, message = as_failure(error).args
        print(message, file=sys.stderr)
        return int(status)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
