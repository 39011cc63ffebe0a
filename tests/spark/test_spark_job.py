"""The job on Spark itself. A start is slow, so there are two: one through spark-submit, and one for all the rest."""

import contextlib
import io
import os
import subprocess
import sys
from pathlib import Path

import pyspark
from common import BINARY, JOB, READINGS, WithFiles, one_machine, spark_job
from pyspark.sql import SparkSession

SPARK_HOME = Path(pyspark.__file__).parent
ENVIRONMENT = {
    "SPARK_HOME": str(SPARK_HOME),
    "SPARK_LOCAL_IP": "127.0.0.1",
    "SPARK_LOCAL_HOSTNAME": "localhost",
    "SPARK_SCALA_VERSION": "2.13",
    "PYSPARK_PYTHON": sys.executable,
}
SETTINGS = {"spark.ui.enabled": "false", "spark.ui.showConsoleProgress": "false", "spark.log.level": "OFF"}


def parts(folder):
    return [path.read_bytes() for path in sorted(Path(folder).glob("part-*"))]


class Submitted(WithFiles):
    def test_one_huge_tier_is_spread_over_separate_executors(self):
        students = b"".join(b"s%d student\n" % number for number in range(20_000))
        guests = one_machine(["generate", "invite", "--rows", "500"])[1]
        call = self.call("invite", [students, guests, b"Ren\xe9 other"])
        spark = [SPARK_HOME / "bin" / "spark-submit", "--master", "local-cluster[2,1,1024]", "--files", BINARY]
        spark += [word for name, value in SETTINGS.items() for word in ["--conf", f"{name}={value}"]]
        command = [*spark, JOB, "--output", self.folder / "out", "--parts", "4", "--", *call]
        ran = subprocess.run(command, env=os.environ | ENVIRONMENT, capture_output=True, timeout=600, check=False)
        self.assertEqual(ran.returncode, 0, (ran.stdout + ran.stderr).decode(errors="replace")[-3000:])
        self.assertEqual(b"".join(parts("out")), one_machine(call)[1])
        self.assertGreaterEqual(sum(part.count(b" san\n") > 2000 for part in parts("out")), 3)


class InOneSession(WithFiles):
    @classmethod
    def setUpClass(cls):
        os.environ.update(ENVIRONMENT)
        cls.spark = cls.enterClassContext(SparkSession.builder.master("local[2]").config(map=SETTINGS).getOrCreate())
        cls.spark.sparkContext.addFile(BINARY)
        cls.spark.sparkContext.addPyFile(str(JOB))

    def run_job(self, call, output="out"):
        """The status, the output and the messages."""
        job = spark_job.parse_arguments(["--output", str(self.folder / output), "--", *call])
        try:
            with contextlib.redirect_stderr(io.StringIO()) as said:
                spark_job.run(self.spark, job)
        except Exception as error:  # noqa: BLE001 (as `main` does)
            status, message = spark_job.as_failure(error).args
            return status, b"", message + "\n"
        return 0, b"".join(parts(output)), said.getvalue()

    def test_every_way_of_reading(self):
        for number, (name, (command, contents)) in enumerate(READINGS.items()):
            with self.subTest(name):
                call = self.call(command, contents)
                self.assertEqual(self.run_job(call, f"out{number}"), (0, one_machine(call)[1], ""))

    def test_a_doubt_that_takes_two_files(self):
        call = self.call("sort -k time:date", [b"Jan  2 10:00:02 mail up\n", b"Dec 30 10:00:02 mail down\n"])
        ran = self.run_job(call)
        self.assertEqual(ran, one_machine(call))
        self.assertIn("--allow year-end", ran[2])

    def test_a_folder(self):
        Path("in").mkdir()
        for name in ["part-10", "part-9", "_SUCCESS"]:
            Path("in", name).write_text(f"k,name\nsame,{name}\n")
        self.assertEqual(self.run_job(["sort", "-k", "k", "in"]), (0, b"k,name\nsame,part-9\nsame,part-10\n", ""))

    def test_bad_input_and_a_missing_file_end_as_on_one_machine(self):
        call = self.call("invite", [b"a other\n", b"b other\nc chef\n"])
        for failing, status in [(call, 3), (["invite", "shard 0", "absent"], 4)]:
            ran = self.run_job(failing)
            self.assertEqual(ran, (status, b"", one_machine(failing)[2]))
            self.assertFalse(Path("out").exists())

    def test_an_existing_output_is_noticed_before_any_file_is_opened(self):
        Path("out").mkdir()
        status, _, said = self.run_job(["invite", "absent"])
        self.assertEqual(status, 2)
        self.assertIn("exists already", said)
