"""A call gives every byte, or it raises and commits nothing."""

import _thread
import io
import os
import queue
import signal
import subprocess
import sys
import threading
import time
import typing
import warnings
from pathlib import Path

import pytest

import tiersort

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="uses named pipes, signals and /proc")
QUOTED = b'id,note\r\n2,"a\rb"\r\n1,"c\r\nd\xe9"\r\n'
QUOTED_SORTED = b'id,note\r\n1,"c\r\nd\xe9"\r\n2,"a\rb"\r\n'


@pytest.fixture(autouse=True)
def with_an_old_output(in_a_new_folder):
    Path("out").write_bytes(b"old")


def assert_untouched(*others):
    assert Path("out").read_bytes() == b"old"
    assert sorted(os.listdir()) == sorted(["out", *others])


def output_of(inputs, **keywords):
    tiersort.sort(inputs, output := io.BytesIO(), **keywords)
    return output.getvalue()


def script(text):
    return subprocess.Popen([sys.executable, "-c", text], stdout=subprocess.PIPE)


@pytest.fixture
def interrupts():
    # A job in the background starts with the signal ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def test_a_stream_that_starts_late_has_its_first_bytes():
    lines = [b"%07d\n" % number for number in range(200_000)]

    def late():
        time.sleep(0.8)
        yield from reversed(lines)

    with tiersort.stream("sort", late()) as output:
        assert output.read() == b"".join(lines)


@on_linux
def test_a_timeout_while_the_pipe_is_full_is_no_end_of_the_input():
    def expire(*_):
        os.kill(child[0], signal.SIGCONT)
        raise TimeoutError

    def lines():
        yield "a"
        child.extend(map(int, Path(f"/proc/self/task/{os.getpid()}/children").read_text().split()))
        os.kill(child[0], signal.SIGSTOP)
        signal.setitimer(signal.ITIMER_REAL, 0.5)
        yield from ["x" * 999] * 20_000

    child = []
    before = signal.signal(signal.SIGALRM, expire)
    with pytest.raises(TimeoutError):
        tiersort.sort(lines(), "out")
    signal.signal(signal.SIGALRM, before)
    assert_untouched()


@pytest.mark.parametrize("kind", [StopIteration, queue.Empty, BrokenPipeError, TimeoutError, SystemExit])
def test_a_file_that_raises_is_not_at_its_end(kind):
    class Failing(io.BytesIO):
        def read(self, size):
            if self.tell():
                raise kind
            return super().read(size)

    # Python turns a StopIteration that leaves a generator into a RuntimeError.
    expected = RuntimeError if kind is StopIteration else kind
    with pytest.raises(expected):
        tiersort.sort(Failing(b"b\na\n"), "out")
    with pytest.raises(expected), tiersort.stream("sort", Failing(b"b\na\n"), stats_file="out") as output:
        output.read()
    assert_untouched()


@on_linux
def test_the_run_of_a_killed_caller_ends_though_it_is_not_fed():
    os.mkfifo("in")
    with script("import tiersort; tiersort.sort('in', 'out')") as caller:
        # This waits until the command has opened the other end.
        with open("in", "wb", buffering=0) as fifo:
            fifo.write(b"b\na\n")
            caller.kill()
            caller.wait()
        # The command shares the script's standard output, so this waits for it.
        caller.stdout.read()
    assert_untouched("in")


@on_linux
def test_a_forked_worker_does_not_keep_the_input_open():
    text = """
import multiprocessing, tiersort
workers = []
def lines():
    yield "b"
    workers.append(multiprocessing.get_context("fork").Pool(1))
    yield "a"
tiersort.sort(lines(), "out")
"""
    subprocess.run([sys.executable, "-c", text], timeout=120, check=True)
    assert Path("out").read_bytes() == b"a\nb\n"


def test_a_warning_that_raises_leaves_every_output_as_it_was():
    keywords = {"keys": "k=a", "format": "csv", "rejects": "bad", "stats_file": "stats"}
    lines = [b"k,n", b"a,1", b"b,2"]
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        with pytest.raises(tiersort.Warning):
            tiersort.sort(lines, "out", **keywords)
        with pytest.raises(tiersort.Warning):
            tiersort.split(lines, "parts", **keywords)
        with pytest.raises(tiersort.Warning), tiersort.stream("sort", lines, **keywords) as output:
            output.read()
        with open("out", "ab") as file, pytest.raises(tiersort.Warning):
            tiersort.sort(lines, file, **keywords)
        with pytest.raises(tiersort.Warning):
            tiersort.sort(lines, memory := io.BytesIO(), **keywords)
    assert memory.getvalue() == b""
    assert_untouched()


def test_a_stream_commits_when_its_block_ends_well():
    with pytest.raises(KeyError), tiersort.stream("sort", [b"a"], stats_file="out") as output:
        output.read()
        raise KeyError
    assert_untouched()
    with tiersort.stream("sort", [b"a"], stats_file="out") as output, io.TextIOWrapper(output, "utf-8") as text:
        assert text.read() == "a\n"
    assert b'"records":1' in Path("out").read_bytes()


@pytest.mark.parametrize("newline", [None, ""])
@pytest.mark.parametrize("title", [b"", b"a title\r\n"])
def test_a_text_file_gives_the_bytes_that_it_holds(newline, title):
    Path("in").write_bytes(title + QUOTED)
    with open("in", encoding="latin-1", newline=newline) as file:
        if title:
            file.readline()
        assert output_of(file, keys="id:num") == QUOTED_SORTED


def test_text_that_has_no_bytes_below_it_keeps_its_line_ends():
    text = io.StringIO(QUOTED.decode("utf-8", "surrogateescape"), newline="")
    assert output_of(text, keys="id:num") == QUOTED_SORTED


@pytest.mark.parametrize(("encoding", "written"), [("latin-1", "latin-1"), ("utf-16", "utf-8")])
def test_text_that_a_file_has_read_ahead_is_not_lost(encoding, written):
    Path("in").write_text("title\né\na\n", encoding)
    with open("in", encoding=encoding) as file:
        next(file)
        assert output_of(file) == "a\né\n".encode(written)


def test_a_tuple_names_files():
    Path("a").write_text("2\n")
    Path("b").write_text("1\n")
    assert output_of(("a", "b")) == output_of((b"2", b"1")) == b"1\n2\n"


def test_there_may_be_more_files_than_a_command_line_holds():
    Path(name := "a-name-of-the-length-that-parts-have.txt").write_text("a\n")
    assert output_of([name] * 100_000, format="lines") == b"a\n" * 100_000


@pytest.mark.parametrize("name", tiersort.__all__)
def test_the_type_hints_can_be_evaluated(name):
    assert typing.get_type_hints(getattr(tiersort, name)) or name in ("Error", "Warning")


# This interrupts no system call, just as Ctrl-C on Windows does not.
@on_linux
@pytest.mark.parametrize("is_stream", [False, True])
def test_an_interrupt_that_is_no_signal_ends_a_waiting_call(is_stream, interrupts):
    def interrupt():
        with open("in", "wb"):
            time.sleep(0.8)
            _thread.interrupt_main()
            gave_up.append(not returned.wait(20))

    os.mkfifo("in")
    gave_up, returned = [], threading.Event()
    (thread := threading.Thread(target=interrupt)).start()
    with pytest.raises(KeyboardInterrupt):
        if is_stream:
            with tiersort.stream("sort", "in") as output:
                output.read()
        else:
            tiersort.sort("in", "out")
    returned.set()
    thread.join()
    assert gave_up == [False]
    assert_untouched("in")


def test_an_input_is_left_alone_once_the_block_has_ended():
    lines = queue.SimpleQueue()
    waits = threading.Event()

    def slow():
        yield from ["a"] * 1000
        waits.set()
        while True:
            yield lines.get()

    before = set(threading.enumerate())
    with tiersort.stream("sort", slow()):
        waits.wait()
    for line in "abc":
        lines.put(line)
    for thread in set(threading.enumerate()) - before:
        thread.join()
    # The one that was being waited for cannot be taken back.
    assert lines.qsize() == 2
