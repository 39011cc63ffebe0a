"""The Python module, as installed from a wheel."""

import datetime
import gzip
import io
import itertools
import os
import pickle
import re
import signal
import sqlite3
import subprocess
import sys
import threading
import time
import tracemalloc
import warnings
from pathlib import Path

import pytest

import tiersort
from tiersort import _keywords

TABLE = b"id,level\n1,low\n2,high\n3,low\n"
SORTED = b"id,level\n2,high\n1,low\n3,low\n"
KEYS = ["level=high,low"]
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="looks at processes in /proc")


@pytest.fixture(autouse=True)
def with_a_table(in_a_new_folder):
    Path("in.csv").write_bytes(TABLE)


def output_of(function, inputs, **keywords):
    output = io.BytesIO()
    function(inputs, output, **keywords)
    return output.getvalue()


def numbers(count=None):
    """Lines of 100 bytes, in order."""
    return (b"%099d\n" % number for number in itertools.islice(itertools.count(), count))


def children():
    lists = Path("/proc/self/task").glob("*/children")
    return [int(pid) for each in lists for pid in each.read_text().split()]


def test_a_sort_writes_its_file_and_reports():
    report = tiersort.sort("in.csv", Path("out.csv.gz"), keys=KEYS, limit=2, memory="64M", strict=True)
    assert gzip.decompress(Path("out.csv.gz").read_bytes()) == b"id,level\n2,high\n1,low\n"
    assert (report.records, report.written, report.bytes_in) == (3, 2, len(TABLE))
    assert report.tiers == [{"label": "high", "count": 1}, {"label": "low", "count": 2}]


def test_the_report_has_the_fields_that_it_declares():
    report = tiersort.sort("in.csv", "out.csv", keys="id:num")
    assert vars(report).keys() == tiersort.Report.__annotations__.keys()
    assert report.tiers == []


def test_every_command_has_a_function():
    assert output_of(tiersort.merge, ["in.csv", "in.csv"], keys="id:num", unique=True) == TABLE
    assert output_of(tiersort.dedupe, "in.csv", keys="level", keep="last") == b"id,level\n2,high\n3,low\n"
    assert output_of(tiersort.shuffle, iter("12345678"), seed=7, limit=3) == b"2\n6\n7\n"
    assert output_of(tiersort.count, "in.csv", keys="level", top=1) == b"2\tlow\n"
    assert output_of(tiersort.invite, iter(["al student", "bo teacher"])) == b"bo sensei\nal san\n"
    people = iter(["who,rank", "al,lower class", "bo,upper class"])
    assert output_of(tiersort.class_, people, name="who", class_="rank") == b"bo\nal\n"
    assert tiersort.split("in.csv", Path("parts"), keys="level").records == 3
    assert sorted(os.listdir("parts")) == ["high.csv", "low.csv"]


def test_check_answers_or_raises():
    assert tiersort.check("in.csv", keys="id:num") is True
    assert tiersort.check("in.csv", keys=KEYS) is False
    with pytest.raises(tiersort.Error, match="missing.csv"):
        tiersort.check("missing.csv")


@pytest.mark.parametrize(
    "make",
    [
        lambda: Path("in.csv"),
        lambda: [Path("in.csv")],
        lambda: io.BytesIO(TABLE),
        lambda: io.BytesIO(gzip.compress(TABLE)),
        lambda: io.StringIO(TABLE.decode()),
        lambda: TABLE.splitlines(),
        lambda: iter(TABLE.decode().splitlines(keepends=True)),
        lambda: tuple(TABLE.splitlines()),
    ],
)
def test_every_kind_of_input_gives_the_same(make):
    assert output_of(tiersort.sort, make(), keys=KEYS) == SORTED
    with tiersort.stream("sort", make(), keys=KEYS) as output:
        assert output.read() == SORTED


def test_files_are_used_from_where_they_stand_and_left_open():
    Path("in.gz").write_bytes(gzip.compress(b"skipped\n" + TABLE))
    with gzip.open("in.gz") as source, open("out", "wb") as output:
        source.readline()
        output.write(b"kept\n")
        tiersort.sort(source, output, keys=KEYS)
        assert Path("out").read_bytes() == b"kept\n" + SORTED
        assert not source.closed and not output.closed


def test_an_output_that_takes_little_at_a_time_gets_all():
    class Sipping(io.RawIOBase):
        taken = b""

        def write(self, data):
            self.taken += data[:3]
            return len(data[:3])

    tiersort.sort("in.csv", output := Sipping(), keys=KEYS)
    assert output.taken == SORTED


def test_lines_keep_their_bytes_and_get_their_ends():
    assert output_of(tiersort.sort, iter(["é\r\n", "\udcff", "b"])) == b"b\n\xc3\xa9\r\n\xff\n"
    assert output_of(tiersort.sort, iter(["b\n", "a\0"]), zero_terminated=True) == b"a\0b\n\0"


def test_an_empty_list_is_an_empty_input():
    script = "import tiersort; print(tiersort.sort([], 'out').records)"
    assert subprocess.check_output([sys.executable, "-c", script], input=b"not for us\n").strip() == b"0"


def test_a_cursor_is_read_on_its_own_thread():
    database = sqlite3.connect(":memory:")
    rows = database.execute("values ('b'), ('a')")
    assert output_of(tiersort.sort, (row[0] for row in rows)) == b"a\nb\n"
    database.close()


def test_the_wrong_type_is_refused():
    for inputs in (TABLE, None, Path().glob("*.csv")):
        with pytest.raises(TypeError):
            tiersort.sort(inputs, "out")
    for output in (None, io.StringIO()):
        with pytest.raises(TypeError):
            tiersort.sort("in.csv", output)
    with pytest.raises(TypeError, match="keys"):
        tiersort.sort("in.csv", "out", keys={"id"})
    assert os.listdir() == ["in.csv"]


@pytest.mark.parametrize("name", ["-", "-r", "--help", "--", "a b=c"])
def test_no_path_or_value_is_taken_for_a_flag(name):
    Path(name).write_text(f"n\n2\n{name}\n1\n")
    tiersort.sort(name, name, keys="n:num", missing=[name], format="csv")
    assert Path(name).read_text() == f"n\n1\n2\n{name}\n"


def test_false_and_none_leave_a_flag_out_but_zero_does_not():
    assert output_of(tiersort.sort, "in.csv", keys=KEYS, reverse=False, limit=None) == SORTED
    assert output_of(tiersort.sort, "in.csv", keys=KEYS, limit=0) == b"id,level\n"


def test_a_datetime_is_a_time():
    lines = [b"2024-03-05 09:00:00 a\n", b"2024-03-05 10:00:00 b\n", b"2024-03-06 00:00:00 c\n"]
    since = datetime.datetime(2024, 3, 5, 10, 30, tzinfo=datetime.timezone(datetime.timedelta(hours=1)))
    assert output_of(tiersort.sort, lines, keys="time:date", since=since, until=datetime.date(2024, 3, 6)) == lines[1]


def flags_of(command):
    text = subprocess.check_output([tiersort.executable(), command, "--help"], text=True)
    flags = set(re.findall(r"^ {2}(?:-\w, | {4})--([a-z-]+)", text, re.MULTILINE))
    # These are the functions' own arguments, or how the module talks to the command.
    flags -= {"help", "output", "into", "stats", "message-format", "progress", "no-progress"}
    return {{"key": "keys", "class": "class_", "in": "in_"}.get(flag, flag.replace("-", "_")) for flag in flags}


def keywords_of(function):
    name = re.fullmatch(r"Unpack\[_keywords\.(\w+)\]", function.__annotations__["keywords"])[1]
    return set(getattr(_keywords, name).__annotations__)


@pytest.mark.parametrize(
    "name", ["sort", "merge", "dedupe", "filter", "shuffle", "count", "invite", "class_", "split", "check"]
)
def test_the_keywords_are_the_flags(name):
    assert keywords_of(getattr(tiersort, name)) == flags_of(name.rstrip("_"))


def test_the_keywords_of_stream_are_the_flags_of_all_that_print():
    commands = ["sort", "merge", "dedupe", "filter", "shuffle", "count", "invite", "class"]
    assert keywords_of(tiersort.stream) == set().union(*map(flags_of, commands))


def test_filter_takes_conditions_and_sets():
    Path("ids").write_text("2\n3\n")
    assert output_of(tiersort.filter, "in.csv", keys="id", in_="ids", only="id<3", grep="h") == b"id,level\n2,high\n"


def test_an_error_has_its_kind_and_place():
    with pytest.raises(tiersort.Error) as raised:
        tiersort.sort("in.csv", "out", keys="level=high,medium")
    # A pool of processes sends errors as pickles.
    for error in (raised.value, pickle.loads(pickle.dumps(raised.value))):
        assert (type(error), error.kind, error.file, error.line) == (tiersort.Error, "bad-input", "in.csv", 2)
        assert str(error).startswith("in.csv:2: ") and "low" in str(error)
    assert os.listdir() == ["in.csv"]


def test_a_wrong_keyword_is_wrong_usage_however_long_the_input():
    with pytest.raises(tiersort.Error, match="revers") as raised:
        tiersort.sort(numbers(), "out", revers=True)
    assert (raised.value.kind, raised.value.file, raised.value.line) == ("usage", None, None)


def test_warnings_and_notes_point_at_the_caller():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", tiersort.Warning)
        tiersort.sort("in.csv", "out.csv", keys=KEYS, zone="UTC")
        with tiersort.stream("sort", "in.csv", keys="level=low", rejects="bad") as output:
            output.read()
    said = [(each.message.level, each.message.kind, each.filename) for each in caught]
    assert said == [("warning", "unused-flag", __file__), ("note", "rejects", __file__)]


def test_a_warning_can_be_allowed_or_made_to_fail():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        tiersort.sort("in.csv", "out.csv", keys=KEYS, zone="UTC", allow="unused-flag")
    with pytest.raises(tiersort.Error) as raised:
        tiersort.sort("in.csv", "other.csv", keys=KEYS, zone="UTC", strict=True)
    assert raised.value.kind == "unused-flag"


@pytest.mark.parametrize("kind", [KeyError, BrokenPipeError, KeyboardInterrupt])
def test_an_input_that_raises_commits_nothing(kind):
    def failing():
        yield from numbers(20_000)
        raise kind("ours")

    with pytest.raises(kind, match="ours"):
        tiersort.sort(failing(), "in.csv")
    with pytest.raises(kind, match="ours"):
        tiersort.split(failing(), "parts", keys="1")
    with pytest.raises(kind, match="ours"), tiersort.stream("merge", failing()) as output:
        output.read()
    assert os.listdir() == ["in.csv"] and Path("in.csv").read_bytes() == TABLE


@on_linux
def test_a_python_that_is_killed_commits_nothing():
    script = """
import os, tiersort
def dying():
    yield from ["x" * 1023] * 1024
    print(open(f"/proc/self/task/{os.getpid()}/children").read(), flush=True)
    os.kill(os.getpid(), 9)
tiersort.sort(dying(), "out")
"""
    # The command shares the script's standard output, so this waits for it too.
    ran = subprocess.run([sys.executable, "-c", script], stdout=subprocess.PIPE, check=False)
    assert ran.returncode == -9 and ran.stdout.strip()
    assert os.listdir() == ["in.csv"]


def test_an_output_that_raises_ends_the_run():
    class Full:
        def write(self, data):
            raise OSError("full")

    with pytest.raises(OSError, match="full"):
        tiersort.merge(numbers(), Full(), memory="16M")


def test_feeding_and_reading_at_once_neither_blocks_nor_holds_the_data():
    class Counting:
        length = 0

        def write(self, data):
            self.length += len(data)

    def blocks():
        return itertools.repeat(b"a" * 9999 + b"\n", 6000)

    tracemalloc.start()
    tiersort.merge(blocks(), output := Counting(), memory="16M")
    with tiersort.stream("merge", blocks(), memory="16M") as lines:
        assert sum(map(len, lines)) == output.length == 60_000_000
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4_000_000


def test_more_on_standard_error_than_a_pipe_holds_does_not_block():
    Path("tiers").write_text("".join(f"tier{number}\n" for number in range(20_000)))
    report = tiersort.sort(iter(["k,n", "tier7,1"]), io.BytesIO(), keys="k=@tiers")
    assert len(report.tiers) == 20_000


def test_a_stream_that_is_cut_off_has_no_end():
    lines = itertools.chain(numbers(200_000), [b"0\n"])
    read = 0
    with pytest.raises(tiersort.Error) as raised, tiersort.stream("merge", lines, memory="16M") as output:
        for _ in output:
            read += 1
        pytest.fail("the stream ended as if it were whole")
    assert raised.value.kind == "out-of-order" and read > 0


# Polars turns an exception into a panic, which is no Exception.
@pytest.mark.parametrize("wrapping", [None, ValueError, BaseException])
def test_a_failure_outlasts_a_reader_that_hides_it(wrapping):
    lines = itertools.chain(numbers(200_000), [b"0\n"])
    with pytest.raises(tiersort.Error) as raised, tiersort.stream("merge", lines, memory="16M") as output:
        try:
            output.read()
        except tiersort.Error:
            if wrapping:
                raise wrapping from None
    assert raised.value.kind == "out-of-order"


def test_a_wrong_call_raises_before_the_block(monkeypatch):
    monkeypatch.setattr("tiersort._commands.MOMENT_SECONDS", 600)
    with pytest.raises(tiersort.Error, match="missing.csv"), tiersort.stream("sort", "missing.csv"):
        pytest.fail("the block ran")


@on_linux
def test_a_stream_whose_process_is_killed_raises():
    with pytest.raises(tiersort.Error, match="signal 9") as raised, tiersort.stream("sort", numbers()) as output:
        [child] = children()
        os.kill(child, signal.SIGKILL)
        output.read()
    assert raised.value.kind == "system"


@on_linux
def test_leaving_early_ends_the_process():
    with tiersort.stream("merge", numbers(), memory="16M") as output:
        assert output.readline() == b"0" * 99 + b"\n"
        assert len(children()) == 1
    assert children() == [] and output.closed
    with pytest.raises(KeyError), tiersort.stream("sort", numbers()):
        raise KeyError
    assert children() == []
    with tiersort.stream("sort", numbers()) as output:
        output.close()
        assert children() == []


def test_leaving_does_not_wait_for_an_input_that_is_stuck():
    released = threading.Event()

    def stuck():
        yield "a"
        released.wait()

    with tiersort.stream("sort", stuck(), stats_file="stats"):
        pass
    released.set()
    assert os.listdir() == ["in.csv"]


@on_linux
def test_an_interrupt_while_waiting_ends_the_process():
    os.mkfifo("never")

    def interrupt():
        while not list(Path().glob(".tiersort-*")):
            time.sleep(0.01)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    # A job in the background starts with the signal ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        tiersort.split("never", "parts", keys="k")
    signal.signal(signal.SIGINT, before)
    assert children() == [] and sorted(os.listdir()) == ["in.csv", "never"]


def test_the_command_is_found_without_the_path():
    env = os.environ | {"PATH": ""}
    ran = subprocess.run([sys.executable, "-m", "tiersort", "check", "-k", *KEYS, "in.csv"], env=env, check=False)
    assert ran.returncode == 1
    assert subprocess.check_output([tiersort.executable(), "--version"]).startswith(b"tiersort ")
