"""The ways of reading that the Spark job is tested with, and one machine's answer to each.

The tests need pyspark in the running Python, Java, and the binary's path in TIERSORT.
"""

import bz2
import contextlib
import dataclasses
import gzip
import importlib
import io
import lzma
import os
import shlex
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

JOB = Path(__file__).resolve().parents[2] / "examples" / "spark_job.py"
BINARY = os.path.abspath(os.environ["TIERSORT"])
sys.path.insert(0, str(JOB.parent))
spark_job = importlib.import_module("spark_job")


def european_table(shard, cost):
    rows = (b'%s;%s;"%d.%d\r\n\\n\\c\xff\0"\r\n' % (b"ab"[n % 2 :][:1], cost(n), shard, n) for n in range(300))
    return b"\xef\xbb\xbfTitle\r\nk;cost;note\r\n" + b"".join(rows).rstrip()


SYSLOG = b"Mar  5 10:00:02 mail smtpd[7]: connect\nMar  5 09:00:09 mail smtpd[7]: start\n"
JAVA_LOG = b"2024-03-05 10:00:01,500 ERROR failed\n\tat Main.run\n\n2024-03-05 09:30:00,000 INFO ready\n"
ACCESS_LOG = b'::1 - - [05/Mar/2024:08:45:00 +0000] "GET /" 200 5\n::1 - - [05/Mar/2024:09:00:03 +0000] "GET /" 200 9\n'
JSON_LOG = b'{"ts":"2024-03-05T08:15:00Z","level":"warn"}\n{"ts":"2024-03-05T07:00:00Z","level":"info"}\n'

# Each is a call and its files. One machine takes them all without a word.
READINGS = {
    "guests": ("invite", [b"2\na student\nb doctor\n", b"", b"c teacher\nRen\xe9 other"]),
    "classes": ("class", [b"b: upper class\nz: lower upper class\n", b"a: upper class\nb: middle upper class\n"]),
    "exports of guests": (
        "invite --name Guest --title Role",
        [b"Party\nid,Guest,Role\n1,Ann,student\n2,Bo,doctor\n", b"Role;Guest\nteacher;Cy\nother;Di\n"],
    ),
    "exports of classes": (
        "class --name 2 --class 3 --skip 1",
        [b"census\n1,Zoe,upper class\n2,Al,lower class\n", b"census\n3,Mo,upper class\n"],
    ),
    # Only the first table shows the decimal mark; by itself the second would take it for grouping.
    "one header and every byte": (
        "sort -k k=b,a -k cost:num:desc",
        [b"", european_table(1, lambda n: b"%d.5" % (n % 7)), european_table(2, lambda n: b"%d.125" % (n % 7 + 1))],
    ),
    "a mark without a header, and CR": ("sort -k 1", [b"\xef\xbb\xbfc\rb\r", b"a\rd"]),
    "a header alone": ("sort -k k", [b"k,v\n", b"k,v\n"]),
    "logs of different programs": (
        "sort -k time:date --zone Europe/Paris --year 2024 --with-filename",
        [SYSLOG, JAVA_LOG, ACCESS_LOG, JSON_LOG],
    ),
    "a zone that looks like a flag": ("sort -k time:date --zone -01:00 --format log", [JAVA_LOG, ACCESS_LOG]),
    "a window": (
        "sort -k time:date --zone UTC --since '2024-03-05 08:30' --until '2024-03-05 10:00'",
        [JSON_LOG, JAVA_LOG, ACCESS_LOG],
    ),
    "only some tiers": (
        "sort -k id:num --only level=error --strict",
        [b"id,level\n1,[error]\nnone,info\n", b"id,level\n4,error\n", b"id,level\n2,error\n"],
    ),
    "buckets": ("sort -k time:hour:desc --zone Asia/Kolkata", [JAVA_LOG, ACCESS_LOG, JSON_LOG]),
    "levels": ("sort -k level=error,warn,* --format=log --strict", [JAVA_LOG, JSON_LOG]),
    "records of many lines": ("sort -k 2 --record-start ^@", [b"@ b\n x\n@ a\n", b"@ a\n y\n"]),
    "whole lines, reversed": ("sort -r", [b"b\n\n# a\na\r\n", b"\n \nab\na"]),
    "whole rows": ("sort", [b'k,n\nb,1\n"a\nz",2\n', b"k,n\nc,3\n"]),
    "whole traces": ("sort", [JAVA_LOG, SYSLOG]),
    # By itself, the second file's column would be text.
    "a key with no type": ("sort -k n", [b"k,n\na,10\nb,9\n", b"k,n\nc,x\nd,y\ne,007\nf,7\nx,x\n"]),
    "NUL-ended records": ("sort -rz", [b"b\nb\0a\0\0", b"c\r\n\0a\\"]),
    "a dialect": (
        "sort -d=';' --quote \"'\" --escape '\\' --missing '\\N' -k n:num",
        [b"s;n\n'a;\\'b';3\nc\\\nd;\\N\n", b"s;n\n'e\nf';1\n"],
    ),
    "header lines": ("sort --header-lines 2 -k t:num", [b"id,t\n,s\na,10\nb,2\n", b"id,t\n,s\nc,3\n"]),
    "comments": ("sort --comment -- --comment % -k n:num", [b"-- a\n% b\nk,n\nx,2\n", b"-- a\n% b\nk,n\ny,1\n"]),
    "a column that the first file lacks": (
        r"sort --format lines --extract 'took (?<t>\S+)' -k t:duration:desc",
        [b"started\n", b"a took 2s\nb took 1m\n", b"c took 900ms\n"],
    ),
    "a pattern and a language": (
        "sort -t , --header --date-format %d.%m.%Y --locale sv --decimal comma -k d:date -k s:alpha -k n:size",
        ["d,s,n\n2.1.2024,ö,1K\n1.2.2023,z,2K\n".encode(), b"d,s,n\n2.1.2024,z,3M\n2.1.2024,z,4K\n"],
    ),
    "labels": ("sort --no-header -k 2=hi,lo --relabel H,L -S 32M -T . -j 2 --no-progress", [b"a,lo\n", b"b,hi\n"]),
    "codecs": (
        "sort -k n:num",
        [lzma.compress(b"k,n\na,3\n"), bz2.compress(b"k,n\nb,1\n"), gzip.compress(b"k,n\nc,2\n")],
    ),
    "a file in which no tier matches": (
        "sort -k level=error,* --strict",
        [b"id,level\n1,[error]\n2,info\n", b"id,level\n3,info\n", b"id,level\n4,error\n"],
    ),
}


def without_spark(call):
    """The status, the output and the messages."""
    try:
        with contextlib.redirect_stderr(io.StringIO()) as said:
            job = spark_job.parse_arguments(["--output", "out", "--", *call])
            files, of_folders = spark_job.find_files(job)
            spark_job.report(of_folders)
            job = dataclasses.replace(job, files=files)
            items = [item for index in range(len(job.files)) for item in spark_job.read_shard(job, index)]
            shards = [item for item in items if isinstance(item, spark_job.Shard)]
            spark_job.verify(shards, spark_job.judge(job, spark_job.witnesses(shards)))
        end = spark_job.line_end(shards)
    except spark_job.Failure as failure:
        return failure.args[0], b"", failure.args[1] + "\n"
    records = sorted(item for item in items if isinstance(item, tuple))
    output = b"".join([*(shard.preamble for shard in shards), *(record + end for _, record in records)])
    return 0, output, said.getvalue()


class WithFiles(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.folder)

    def call(self, command, contents):
        """Writes the files, and gives the call with their names."""
        names = [f"shard {number}" for number in range(len(contents))]
        for name, content in zip(names, contents, strict=True):
            Path(name).write_bytes(content)
        return [*shlex.split(command), *names]


def one_machine(call):
    ran = subprocess.run([BINARY, *call], capture_output=True, check=False)
    return ran.returncode, ran.stdout, ran.stderr.decode()
