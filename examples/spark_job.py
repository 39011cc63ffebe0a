"""Runs a tiersort order on Apache Spark.

    spark-submit [Spark's options] spark_job.py --output DIR -- invite|class|sort [its flags] FILE...

`cat DIR/part-*` is what the same command writes on one machine. Each FILE is one task, and has to
be at the same path on every executor. tiersort, found on PATH or shipped with `--files`, reads it
and makes the keys. Spark shuffles, retries and commits. No record passes through the driver.
"""

import argparse
import json
import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field

from pyspark import RDD, SparkFiles, StorageLevel
from pyspark.sql import SparkSession, functions

# Flags that act on each record by itself, or on how one executor runs.
FORWARDED_VALUES = [
    *(["--key", "-k"], ["--delimiter", "-d", "-t"], ["--format"], ["--record-start"], ["--decimal"]),
    *(
        ["--date-format"],
        ["--relabel"],
        ["--skip"],
        ["--memory", "-m", "-S"],
        ["--temp-dir", "-T"],
        ["--threads", "-j"],
    ),
]
FORWARDED_SWITCHES = ["--header", "--no-header", "--no-progress"]
# Flags that need one machine's view of the whole input or output.
REFUSED_VALUES = [["--output", "-o"], ["--compress"], ["--rejects"], ["--limit"], ["--limit-per-tier"], ["--shard"]]
REFUSED_SWITCHES = ["--unique", "--keyed", "--stats", "--progress"]

# tiersort looks at earlier files only until one has records, so a shard need not be told of all.
EARLIER_FILES = 500
BYTES_PER_PART = 128 << 20
# Parts are numbered with five digits, and their names have to sort.
MOST_PARTS = 100_000
# Shards that share nothing would each take half of their machine.
DEFAULT_LIMITS = {"--memory": "256MiB", "--threads": "1"}
ESCAPE = re.compile(rb"\\(0000|.)")
UNESCAPED = {b"\\": b"\\", b"n": b"\n", b"r": b"\r", b"0000": b"\0"}


@dataclass(frozen=True)
class Job:
    command: list[str]
    files: list[str]
    output: str
    parts: int | None
    # Where the job was submitted: relative paths, those of tier files too, start there.
    folder: str


@dataclass
class Shard:
    """What the driver learns of one file."""

    status: int = 0
    message: str = ""
    # The header and what stands above it, if this file's is the one to be written.
    top: bytes = b""
    least_key: bytes | None = None
    last_bytes: set[bytes] = field(default_factory=set)
    size: int = 0
    absent_columns: set[str] = field(default_factory=set)


class Failure(Exception):
    """Its arguments are an exit status and a message."""


def parse_arguments() -> Job:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--output", required=True, metavar="DIR", help="the folder to write, which must be new")
    parser.add_argument("--parts", type=int, help="how many reducers (default: one a core or per 128 MiB of input)")
    parser.add_argument("call", nargs="+", help="after --: the tiersort command, its flags and its files")
    ours = parser.parse_args()
    if ours.parts is not None and not 1 <= ours.parts <= MOST_PARTS:
        parser.error(f"--parts is from 1 to {MOST_PARTS}")

    call = argparse.ArgumentParser(prog="spark_job.py ... --", allow_abbrev=False, add_help=False)
    call.add_argument("command", choices=["invite", "class", "sort"])
    call.add_argument("files", nargs="+")
    for names in FORWARDED_VALUES + REFUSED_VALUES:
        call.add_argument(*names, dest=names[0], action="append", default=[])
    for name in FORWARDED_SWITCHES + REFUSED_SWITCHES:
        call.add_argument(name, dest=name, action="store_true")
    given = vars(call.parse_intermixed_args(ours.call))
    if refused := [name for name in [names[0] for names in REFUSED_VALUES] + REFUSED_SWITCHES if given[name]]:
        call.error(f"{', '.join(refused)} cannot be honoured across machines; apply it to the parts afterwards")
    if "-" in given["files"]:
        call.error("standard input cannot be read across machines; name files")

    given |= {name: [value] for name, value in DEFAULT_LIMITS.items() if not given[name]}
    flags = [f"{names[0]}={value}" for names in FORWARDED_VALUES for value in given[names[0]]]
    flags += [name for name in FORWARDED_SWITCHES if given[name]]
    return Job([given["command"], *flags], given["files"], ours.output, ours.parts, os.getcwd())


def find_binary() -> str:
    shipped = SparkFiles.get("tiersort")
    if not os.path.exists(shipped):
        if found := shutil.which("tiersort"):
            return found
        raise RuntimeError("tiersort is not on this executor's PATH; ship it with --files")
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


def read_shard(job: Job, index: int) -> Iterator[tuple[bytes, bytes] | Shard]:
    """Each record, less its last byte, behind a key that no other has. Then the `Shard`."""
    files = [*job.files[: min(index, EARLIER_FILES)], job.files[index]]
    command = [find_binary(), *job.command, "--keyed", "--stats", f"--shard={len(files)}", "--", *files]
    folder = job.folder if os.path.isdir(job.folder) else None
    shard = Shard()
    with tempfile.TemporaryFile() as errors:
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=errors) as process:
            for line in process.stdout or []:
                key, position, escaped = line[:-1].split(b"\t", 2)
                record = original_bytes(escaped)
                if not key:
                    shard.top = record
                    continue
                # File and position keep equal keys in input order, and let one tier span reducers.
                key = b"%s\t%08x%s" % (key, index, position)
                shard.least_key = shard.least_key or key
                shard.last_bytes.add(record[-1:])
                shard.size += len(record)
                yield key, record[:-1]
        errors.seek(0)
        shard.status, shard.message = process.returncode, errors.read().decode(errors="replace").rstrip("\n")
    if shard.status == 0:
        shard.message, _, stats = shard.message.rpartition("\n")
        shard.absent_columns = set(json.loads(stats).get("absent_columns", []))
    elif shard.status not in (2, 3):
        # The system failed, so Spark's retry may well succeed.
        raise RuntimeError(shard.message or f"tiersort ended with status {shard.status}")
    yield shard


def verify(shards: list[Shard]) -> None:
    """Fails as one machine would have, with the first bad record of the first bad file."""
    for shard in shards:
        if shard.status:
            raise Failure(shard.status, shard.message)
        if shard.message:
            print(shard.message, file=sys.stderr)
    absences = [shard.absent_columns for shard in shards if shard.least_key]
    if absences and (absent := set.intersection(*absences)):
        raise Failure(3, f"tiersort: there is no column {json.dumps(min(absent))}: no record has it")
    if sum(bool(shard.top) for shard in shards) > 1:
        raise Failure(2, f"spark_job.py: the first {EARLIER_FILES} files are empty; leave them out")


def save(spark: SparkSession, records: RDD[tuple[bytes, bytes]], shards: list[Shard], job: Job) -> None:
    top = b"".join(shard.top for shard in shards)
    least_key = min((shard.least_key for shard in shards if shard.least_key), default=None)
    if least_key is None and top:
        records = spark.sparkContext.parallelize([(b"", top[:-1])])
    # Spark's text writer ends every record in the same way.
    line_ends = {byte for shard in shards for byte in shard.last_bytes} or {top[-1:] or b"\n"}
    if len(line_ends) > 1:
        raise Failure(3, "spark_job.py: some records end in CR alone and some in LF; convert one kind")

    size = sum(shard.size for shard in shards)
    parts = job.parts or min(max(spark.sparkContext.defaultParallelism, math.ceil(size / BYTES_PER_PART)), MOST_PARTS)
    frame = spark.createDataFrame(records, "key binary, record binary")
    ordered = frame.repartitionByRange(parts, "key").sortWithinPartitions("key")
    # The top rides on the first record, since it may be a byte-order mark with no line of its own.
    is_first = functions.col("key") == functions.lit(least_key)
    text = functions.when(is_first, functions.concat(functions.lit(top), "record")).otherwise(functions.col("record"))
    # The cast relabels the bytes without decoding them.
    ordered.select(text.cast("string")).write.text(job.output, lineSep=line_ends.pop().decode())


def run(spark: SparkSession, job: Job) -> None:
    indices = spark.sparkContext.parallelize(range(len(job.files)), len(job.files))
    read = indices.flatMap(lambda index: read_shard(job, index)).persist(StorageLevel.DISK_ONLY)
    shards = read.flatMap(lambda it: [it] if isinstance(it, Shard) else []).collect()
    verify(shards)
    save(spark, read.flatMap(lambda it: [] if isinstance(it, Shard) else [it]), shards, job)


def main() -> None:
    job = parse_arguments()
    try:
        with SparkSession.builder.appName("tiersort").getOrCreate() as spark:
            run(spark, job)
    except Failure as failure:
        status, message = failure.args
        print(message, file=sys.stderr)
        sys.exit(status)


if __name__ == "__main__":
    main()
