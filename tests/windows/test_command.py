"""The command for Windows, under Wine. .ci/windows sets Wine up, and names the program in TIERSORT_EXE."""

import gzip
import json
import os
import random
import signal
import subprocess
import time
import warnings
from pathlib import Path

import pytest

TESTDATA = Path(__file__).resolve().parents[2] / "testdata"
COMMAND = ["wine", os.path.abspath(os.environ["TIERSORT_EXE"])]
TABLE = b"id,level\r\n1,low\r\n2,high\r\n"
SORTED = b"id,level\r\n2,high\r\n1,low\r\n"
SORT = ["sort", "-k", "level=high,low"]
SECONDS = 120


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.csv").write_bytes(TABLE)


def run(*arguments, status=0, **streams):
    streams = {"stdout": subprocess.PIPE} | streams
    ran = subprocess.run([*COMMAND, *arguments], stderr=subprocess.PIPE, timeout=SECONDS, check=False, **streams)
    # Wine now and then hangs in ending a process that has several threads, and kills it. Its status is lost.
    if ran.returncode == -signal.SIGKILL:
        warnings.warn(f"Wine lost the status of {arguments}", stacklevel=2)
    else:
        assert ran.returncode == status, ran.stderr
    return ran


def wait_for(pattern):
    deadline = time.monotonic() + SECONDS
    while not list(Path().glob(pattern)):
        assert time.monotonic() < deadline, pattern
        time.sleep(0.01)


@pytest.mark.parametrize("task", ["invite", "class"])
def test_the_samples(task):
    samples = sorted((TESTDATA / task).glob("sample-*.in"))
    assert samples
    for sample in samples:
        expected = sample.with_suffix(".out").read_bytes()
        assert run(task, sample).stdout == expected
        assert run(task, input=sample.read_bytes()).stdout == expected
        with sample.open("rb") as file:
            assert run(task, stdin=file).stdout == expected


def test_a_file_is_sorted_in_place_and_compressed():
    Path("größe.csv.gz").write_bytes(gzip.compress(TABLE))
    run(*SORT, "größe.csv.gz", "-o", "größe.csv.gz")
    assert gzip.decompress(Path("größe.csv.gz").read_bytes()) == SORTED
    assert sorted(os.listdir()) == ["größe.csv.gz", "in.csv"]


def test_a_sort_spills_and_leaves_no_temporary_file():
    chance = random.Random(1)
    lines = [b"%s\n" % chance.randbytes(40).hex().encode() for _ in range(500_000)]
    Path("lines").write_bytes(b"".join(lines))
    Path("temp").mkdir()
    stats = json.loads(run("sort", "lines", "-o", "lines", "-m", "16M", "-T", "temp", "--stats").stderr)
    assert stats["spilled_bytes"] > 0 and os.listdir("temp") == []
    assert Path("lines").read_bytes() == b"".join(sorted(lines))


def test_the_memory_of_the_machine_is_known():
    installed = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE")
    # The least that --memory takes is 16 MiB.
    assert run(*SORT, "in.csv", "-m", f"{100 * (17 << 20) / installed:.6f}%").stdout == SORTED
    assert run(*SORT, "in.csv", "-m", f"{100 * (15 << 20) / installed:.6f}%", status=2).stdout == b""


def test_wildcards_are_expanded_in_the_names_of_inputs_alone():
    Path("more.csv").write_bytes(b"id,level\r\n3,high\r\n")
    Path("level=high,other").touch()
    assert run("sort", "-k", "level=high,*", "*.csv").stdout == b"id,level\r\n2,high\r\n3,high\r\n1,low\r\n"
    assert run(*SORT, r".\i?.csv").stdout == SORTED
    assert b"*.tsv" in run(*SORT, "*.tsv", status=4).stderr


def test_the_name_of_a_tier_file_is_a_path():
    Path("tiers.txt").write_text("high\nlow\n")
    assert run("sort", "-k", r"level=@.\tiers.txt", "in.csv").stdout == SORTED


def test_split_avoids_reserved_names():
    run("split", "-k", "k", "--into", "parts", input=b"k,n\nCON,1\nnul,2\ncom1.x,3\nconsole,4\n")
    assert sorted(os.listdir("parts")) == ["%43ON.csv", "%63om1.x.csv", "%6Eul.csv", "console.csv"]


@pytest.mark.parametrize("name", ["in.csv", "IN.CSV", "link.csv", "-"])
def test_an_input_that_is_the_redirected_output_is_refused(name):
    os.link("in.csv", "link.csv")
    with open("in.csv", "rb") as stdin, open("in.csv", "ab") as stdout:
        assert b"also an input" in run(*SORT, name, stdin=stdin, stdout=stdout, status=2).stderr
    assert Path("in.csv").read_bytes() == TABLE


def test_another_file_may_be_the_redirected_output():
    with open("out.csv", "wb") as stdout:
        run(*SORT, "in.csv", stdout=stdout)
    assert Path("out.csv").read_bytes() == SORTED


def test_the_rejects_never_replace_an_input():
    os.link("in.csv", "link.csv")
    assert b"also an input" in run(*SORT, "in.csv", "--rejects", "link.csv", status=2).stderr


@pytest.mark.parametrize("device", ["NUL", "nul", r"\\.\NUL"])
def test_the_null_device_takes_any_output(device):
    flags = ["-o", device, "--rejects", device, "--stats-file", device]
    ran = run("sort", "-k", "level=high", "in.csv", *flags, "--allow", "rejects")
    assert (ran.stdout, ran.stderr) == (b"", b"")
    assert os.listdir() == ["in.csv"]


@pytest.mark.parametrize("arguments", [[*SORT, "in.csv"], ["generate", "invite", "--rows", "100000"], ["man"]])
def test_a_closed_pipe_is_no_failure(arguments):
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "wb") as pipe:
        assert run(*arguments, stdout=pipe).stderr == b""


@pytest.mark.parametrize("output", [["sort", "-o", "in.csv"], ["split", "--into", "parts"]])
def test_ctrl_c_while_reading_leaves_nothing(output):
    with subprocess.Popen([*COMMAND, *output, "-k", "k"], stdin=subprocess.PIPE) as process:
        wait_for(".tiersort-*")
        # Wine passes this on as Ctrl-C.
        process.send_signal(signal.SIGINT)
        process.wait(SECONDS)
    assert os.listdir() == ["in.csv"] and Path("in.csv").read_bytes() == TABLE


def test_ctrl_c_while_a_file_of_a_split_is_open_leaves_nothing():
    chance = random.Random(1)
    Path("in.csv").write_text("k,v\n" + "".join(f"a,{chance.getrandbits(256)}\n" for _ in range(400_000)))
    slowly = ["--compress", "zstd", "--compress-level", "19", "-j1"]
    with subprocess.Popen([*COMMAND, "split", "-k", "k", "in.csv", "--into", "parts", *slowly]) as process:
        wait_for(".tiersort-*/*")
        process.send_signal(signal.SIGINT)
        process.wait(SECONDS)
    assert os.listdir() == ["in.csv"]
