"""Runs the Spark job on separate executor processes, and compares its bytes with one machine's.

Needs pyspark in the running Python, Java, and the binary's path in TIERSORT.
"""

import gzip
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import pyspark

JOB = Path(__file__).resolve().parents[2] / "examples" / "spark_job.py"
SPARK_HOME = Path(pyspark.__file__).parent
BINARY = os.environ["TIERSORT"]
ENVIRONMENT = os.environ | {
    "SPARK_HOME": str(SPARK_HOME),
    "SPARK_LOCAL_IP": "127.0.0.1",
    "SPARK_LOCAL_HOSTNAME": "localhost",
    "SPARK_SCALA_VERSION": "2.13",
    "PYSPARK_PYTHON": sys.executable,
}


class SparkJob(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def tiersort(self, *arguments):
        return subprocess.run([BINARY, *arguments], cwd=self.folder, capture_output=True, check=True).stdout

    def submit(self, call, shards):
        self.names = [f"shard {number}" for number in range(len(shards))]
        for name, content in zip(self.names, shards, strict=True):
            (self.folder / name).write_bytes(content)
        spark = [SPARK_HOME / "bin" / "spark-submit", "--master", "local-cluster[2,1,1024]", "--files", BINARY]
        spark += ["--conf", "spark.ui.enabled=false", "--conf", "spark.log.level=WARN"]
        command = [*spark, JOB, "--output", self.folder / "out", "--parts", "4", "--", *call, *self.names]
        return subprocess.run(command, cwd=self.folder, env=ENVIRONMENT, capture_output=True, timeout=600, check=False)

    def assert_same_as_one_machine(self, call, shards):
        ran = self.submit(call, shards)
        self.assertEqual(ran.returncode, 0, (ran.stdout + ran.stderr).decode(errors="replace")[-3000:])
        parts = [path.read_bytes() for path in sorted((self.folder / "out").glob("part-*"))]
        self.assertEqual(b"".join(parts), self.tiersort(*call, *self.names))
        return parts

    def test_invite_spreads_one_huge_tier(self):
        students = b"".join(b"s%d student\n" % number for number in range(20_000))
        guests = self.tiersort("generate", "invite", "--rows", "500")
        parts = self.assert_same_as_one_machine(["invite"], [students, guests, b"Ren\xe9 other"])
        self.assertGreaterEqual(sum(part.count(b" san\n") > 2000 for part in parts), 3)

    def test_class(self):
        shards = [self.tiersort("generate", "class", "--rows", "4000", "--seed", seed) for seed in "121"]
        self.assert_same_as_one_machine(["class"], shards)

    def test_sort_keeps_one_header_and_every_byte(self):
        def table(shard, cost):
            rows = (b'%s;%s;"%d.%d\r\n\\n\\c\xff\0"\r\n' % (b"ab"[n % 2 :][:1], cost(n), shard, n) for n in range(3000))
            return b"\xef\xbb\xbfTitle\r\nk;cost;note\r\n" + b"".join(rows).rstrip()

        # Only the first table shows the decimal mark; by itself the second would take it for grouping.
        shards = [
            b"",
            table(1, lambda n: b"%d.5" % (n % 7)),
            gzip.compress(table(2, lambda n: b"%d.125" % (n % 7 + 1))),
        ]
        self.assert_same_as_one_machine(["sort", "-k", "k=b,a", "-k", "cost:num:desc"], shards)

    def test_a_mark_without_a_header_and_lines_that_end_in_cr(self):
        self.assert_same_as_one_machine(["sort", "-k", "1"], [b"\xef\xbb\xbfc\rb\r", b"a\rd"])

    def test_a_bad_record_fails_the_job_with_our_message(self):
        ran = self.submit(["invite"], [b"a other\n", b"b other\nc chef\n"])
        self.assertEqual(ran.returncode, 3)
        self.assertIn(b'tiersort: shard 1:2: unknown title "chef"', ran.stdout + ran.stderr)
        self.assertFalse((self.folder / "out").exists())

    def test_flags_that_need_one_machine_are_refused(self):
        ran = self.submit(["sort", "-k", "1", "--unique", "--limit=3"], [b"a\n"])
        self.assertEqual(ran.returncode, 2)
        self.assertIn(b"--limit, --unique cannot be honoured", ran.stdout + ran.stderr)
