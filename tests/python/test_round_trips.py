"""The same jobs through every kind of input and output, against the command's bytes. Each seed is one job."""

import contextlib
import gc
import gzip
import io
import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import tiersort
from tiersort._feed import Feed, ended
from tiersort._process import Process

TESTDATA = Path(__file__).resolve().parents[2] / "testdata"
JOBS = [
    ("sort", {"keys": "level=high,low"}),
    ("sort", {"keys": "n:num:desc", "memory": "16M"}),
    ("merge", {"keys": "id:num"}),
    ("dedupe", {"keys": "n"}),
    ("count", {"keys": "n:num"}),
]
# The largest is several times what a pipe holds.
ROWS = [1, 3_000, 70_000]


def table(chance, rows):
    """Its records, some of which span lines."""
    notes = ["", "é", '"a\rb"', '"a\r\nb\n"', '"a,""b"""', "x" * 300]
    end = chance.choice(["\n", "\r\n"])
    records = [
        f"{n},{chance.choice(['high', 'low'])},{chance.randrange(rows)},{chance.choice(notes)}" for n in range(rows)
    ]
    return [(record + end).encode() for record in ["id,level,n,note", *records]]


def pausing(chance, items):
    """Now and then the first pause is longer than `stream` waits for a run to start."""
    pauses = {0: chance.choice([0, 0, 0, 0.02, 0.6]), chance.randrange(1, len(items) + 1): 0.03}
    for at, item in enumerate(items):
        if at in pauses:
            time.sleep(pauses[at])
        yield item


class Trickle:
    """A file that gives less than it is asked for."""

    def __init__(self, chance, data):
        step = chance.randrange(1000, 200_000)
        self.pieces = pausing(chance, [data[at : at + step] for at in range(0, len(data), step)])

    def read(self, size):
        return next(self.pieces, b"") if size else b""


class Sip(io.RawIOBase):
    """A slow file that takes less than it is offered."""

    def __init__(self, chance):
        self.chance, self.taken = chance, bytearray()

    def write(self, data):
        time.sleep(0.001)
        self.taken += (part := data[: self.chance.randrange(1, 200_000)])
        return len(part)


def every_input(chance, records, files):
    """Functions that each give the same records in another way."""
    Path("in").write_bytes(data := b"".join(records))
    Path("in.gz").write_bytes(gzip.compress(data, 1))
    texts = [record.decode() for record in records]
    return {
        "path": lambda: "in",
        "list": lambda: [Path("in")],
        "tuple": lambda: ("in.gz",),
        "binary file": lambda: files.enter_context(Path("in").open("rb")),
        "text file": lambda: files.enter_context(Path("in").open(encoding="utf-8")),
        "packed text file": lambda: files.enter_context(gzip.open("in.gz", "rt", encoding="utf-8")),
        "text in memory": lambda: io.StringIO(data.decode(), newline=""),
        "slow file": lambda: Trickle(chance, data),
        "bytes": lambda: records,
        "text without ends": lambda: (text.removesuffix("\n") for text in texts),
        "slow mixed lines": lambda: pausing(chance, [chance.choice(pair) for pair in zip(records, texts, strict=True)]),
    }


def every_output(chance, command, keywords):
    """Functions that each run the job on an input, and give its output."""
    function = getattr(tiersort, "class_" if command == "class" else command)

    def to_path(inputs):
        function(inputs, "out", **keywords)
        return Path("out").read_bytes()

    def to_file(inputs):
        with open("out", "wb") as file:
            function(inputs, file, **keywords)
        return Path("out").read_bytes()

    def to_slow_file(inputs):
        function(inputs, file := Sip(chance), **keywords)
        return file.taken

    def to_lines(inputs):
        with tiersort.stream(command, inputs, **keywords) as output:
            return b"".join(output)

    def to_slow_reader(inputs):
        data = bytearray()
        with tiersort.stream(command, inputs, **keywords) as output:
            while piece := chance.choice([output.read, output.read1])(chance.choice([1, 4096, 500_000])):
                data += piece
                time.sleep(0.001)
        return data

    return [to_path, to_file, to_slow_file, to_lines, to_slow_reader]


def by_the_command(command, keywords):
    flags = [f"--{'key' if name == 'keys' else name}={value}" for name, value in keywords.items()]
    return subprocess.check_output([tiersort.executable(), command, *flags, "in"])


@pytest.mark.parametrize("seed", range(len(JOBS) * len(ROWS)))
def test_every_way_gives_the_bytes_of_the_command(seed):
    chance = random.Random(seed)
    command, keywords = JOBS[seed % len(JOBS)]
    keywords = {**keywords, "format": "csv"}
    with contextlib.ExitStack() as files:
        inputs = every_input(chance, table(chance, ROWS[seed % len(ROWS)]), files)
        outputs = every_output(chance, command, keywords)
        expected = by_the_command(command, keywords)
        # Over the seeds, each input meets each output at each size.
        for number, (name, make) in enumerate(inputs.items()):
            output = outputs[(number + seed // len(ROWS)) % len(outputs)]
            is_same = output(make()) == expected
            assert is_same, (name, output.__name__)


def test_lines_in_batches_are_the_lines_one_by_one():
    chance = random.Random(1)
    for _ in range(3000):
        kinds = chance.sample(["", "a", "é\n", "\n", "a\nb", "\udcff\r", "a\0", "a\n\n"], chance.randint(1, 3))
        packed = [kind.encode("utf-8", "surrogateescape") for kind in kinds]
        lines = chance.choices(chance.choice([kinds, packed, kinds + packed]), k=chance.choice([0, 1, 3, 8, 600]))
        end = chance.choice([b"\n", b"\0"])
        assert b"".join(Feed(lines, end).blocks()) == b"".join(ended(line, end) for line in lines)


@pytest.mark.parametrize("sample", sorted(TESTDATA.glob("*/sample-*.in")), ids=lambda path: path.parent.name)
def test_the_samples_give_their_answers_through_every_call(sample):
    chance = random.Random(1)
    with contextlib.ExitStack() as files:
        inputs = every_input(chance, sample.read_bytes().splitlines(keepends=True), files)
        for output in every_output(chance, sample.parent.name, {}):
            for name in ("path", "tuple", "binary file", "text file", "bytes", "text without ends"):
                assert output(inputs[name]()) == sample.with_suffix(".out").read_bytes(), (name, output.__name__)


@pytest.mark.skipif(sys.platform == "win32", reason="uses a timer's signal")
@pytest.mark.parametrize("seed", range(len(JOBS)))
def test_an_exception_at_any_moment_is_raised_and_commits_no_part(seed, monkeypatch):
    def expire(*_):
        if not is_committing:
            raised.append(kind("ours"))
            raise raised[0]

    def start(process, **how):
        real_start(process, **how)
        signal.setitimer(signal.ITIMER_REAL, chance.uniform(0.0001, 0.04))

    def commit(process):
        nonlocal is_committing
        is_committing = True
        real_commit(process)

    # Python's own `Popen` and `Thread.start` do not bear every interrupt, and a commit cannot be taken back.
    real_start, real_commit = Process.start, Process.commit
    monkeypatch.setattr(Process, "start", start)
    monkeypatch.setattr(Process, "commit", commit)
    chance = random.Random(seed)
    command, keywords = JOBS[seed]
    keywords = {**keywords, "format": "csv"}
    with contextlib.ExitStack() as files:
        # An exception inside a finalizer would be dropped.
        gc.disable()
        files.callback(gc.enable)
        files.callback(signal.signal, signal.SIGALRM, signal.signal(signal.SIGALRM, expire))
        inputs = every_input(chance, table(chance, 30_000), files)
        expected = by_the_command(command, keywords)
        to_path, _, *others = every_output(chance, command, {**keywords, "stats_file": "stats"})
        for name, make in inputs.items():
            kind = chance.choice([TimeoutError, BrokenPipeError, KeyboardInterrupt, SystemExit, ValueError])
            output, source, raised, is_committing = chance.choice([to_path] * 3 + others), make(), [], False
            Path("out").write_bytes(b"old")
            Path("stats").write_bytes(b"old")
            try:
                is_same = output(source) == expected
            except kind:
                assert Path("out").read_bytes() == Path("stats").read_bytes() == b"old", name
            else:
                assert is_same and not raised, name
            finally:
                signal.setitimer(signal.ITIMER_REAL, 0)
            assert sorted(os.listdir()) == ["in", "in.gz", "out", "stats"], name
