"""All that the job does apart from Spark, with a plain sort in place of the shuffle."""

import contextlib
import io
import os
import re
from pathlib import Path
from unittest import mock

from common import ACCESS_LOG, BINARY, JAVA_LOG, READINGS, SYSLOG, WithFiles, one_machine, spark_job, without_spark

JANUARY = b"Jan  2 10:00:02 mail smtpd[7]: connect\n"
DECEMBER = b"Dec 30 10:00:02 mail smtpd[7]: connect\n"
FEBRUARY_TO_DECEMBER = b"".join(
    b"%s  2 10:00:02 mail up\n" % month for month in b"Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()
)
TOTALLED = b"k,n\na,1\nb,2\nc,3\nTotal,6\n"
NEARLY = b"id,level\n1,[error]\n2,info\n"

# Each is a call, its files, and a part of what is said once about them.
WARNINGS = [
    ("sort -k k", [b"k,n\na,1\n", b"k,n\nb,1\nk,n\n", b"k,n\nk,n\n"], "--allow repeated-header"),
    ("sort -k k", [b"k,n\n--,--\nb,1\n", b"k,n\n--,--\na,1\n"], "--allow extra-header"),
    ("sort -k k:text --zone UTC", [b"k,n\na,1\n", b"k,n\nb,1\n"], "--allow unused-flag"),
]
ERRORS = [
    ("sort -k level=error,*", [b"id,level\n0,info\n", NEARLY, NEARLY], "--allow unmatched-tiers"),
    ("sort -k id --only level=error", [b"id,level\n0,info\n", NEARLY, NEARLY], "--allow unmatched-tiers"),
    ("sort", [b"b\na\n", b"k,n\na,1\nb,2\n"], "has a header"),
    ("sort -k time:date", [SYSLOG, JANUARY, SYSLOG, DECEMBER, JANUARY + DECEMBER], "--allow year-end"),
    ("sort -k time:date", [JANUARY, FEBRUARY_TO_DECEMBER, JANUARY], "January follows"),
    ("sort -k time:date", [JAVA_LOG, JAVA_LOG, ACCESS_LOG], "--allow mixed-zones"),
    ("sort -k time:day", [b"2024-03-05T10:00Z a\n"] * 3 + [b"2024-03-05T10:00+09:00 b\n"], "another offset"),
    ("sort -k time:date --zone Europe/Paris", [JAVA_LOG, b"2024-10-27 02:30:00 INFO a\n"], "repeated-hour"),
    ("sort -k time:date", [JAVA_LOG, JAVA_LOG, SYSLOG], "has no year"),
    ("sort -k nope", [b'{"a":1}\n', b'{"b":1}\n'], "nope"),
    ("sort --format lines --extract (?<n>[0-9]+) -k n:num", [b"", b"a\n", b"b\n"], "no record"),
    ("invite", [b"a other\n", b"b other\nc chef\n", b"d cook\n"], 'shard 1:2: unknown title "chef"'),
    ("sort -k k", [b"k,n\na,1\n", b"k,n\nb,1\n", b"k,m\nc,1\n"], "shard 2"),
    ("sort -k 1:date --zone Nowhere", [b"a\n"], "Nowhere"),
]


class Shards(WithFiles):
    def setUp(self):
        super().setUp()
        self.enterContext(mock.patch.object(spark_job, "find_binary", return_value=BINARY))

    def same_as_one_machine(self, call, status):
        """Gives the messages."""
        expected = one_machine(call)
        self.assertEqual(expected[0], status, expected[2])
        self.assertEqual(without_spark(call), expected)
        return expected[2]

    def test_every_way_of_reading(self):
        for name, (command, contents) in READINGS.items():
            with self.subTest(name):
                self.assertEqual(self.same_as_one_machine(self.call(command, contents), 0), "")

    def test_a_warning_comes_once_stops_a_strict_job_and_can_be_allowed(self):
        for command, contents, said in WARNINGS:
            with self.subTest(said):
                call = self.call(command, contents)
                self.assertEqual(self.same_as_one_machine(call, 0).count(said), 1)
                self.assertIn(said, self.same_as_one_machine([*call, "--strict"], 3))
                self.assertEqual(self.same_as_one_machine([*call, "--strict", *said.split()], 0), "")

    def test_errors_are_those_of_one_machine(self):
        for command, contents, said in ERRORS:
            with self.subTest(said):
                call = self.call(command, contents)
                self.assertIn(said, self.same_as_one_machine(call, 2 if said == "Nowhere" else 3))

    def test_months_are_judged_over_all_files(self):
        ends, middle = JANUARY + DECEMBER, FEBRUARY_TO_DECEMBER
        self.same_as_one_machine(self.call("sort -k time:date", [ends, middle]), 0)

    def test_only_a_few_files_are_read_again(self):
        call = self.call("sort -k time:date", [SYSLOG] * 5 + [JANUARY] * 5 + [DECEMBER] * 5)
        with mock.patch.object(spark_job, "judge", wraps=spark_job.judge) as judge:
            without_spark(call)
        self.assertEqual(judge.call_args.args[1], [0, 5, 9, 10])

    def test_comments_that_are_dropped_are_told_of_once(self):
        call = self.call("sort -k k", [b"# %d\nk,n\na,1\n" % number for number in range(4)])
        self.assertEqual(self.same_as_one_machine([*call, "--strict"], 0).count("--allow different-preambles"), 1)

    def test_a_folder_is_read_as_on_one_machine(self):
        Path("empty").mkdir()
        self.same_as_one_machine(["sort", "-k", "k", "empty"], 0)
        names = ["10", "2", "02", "a.csv", "a/9", "a/10", "a-1/x", "dt=1/x", "_SUCCESS", ".crc", "_temporary/0"]
        for name in names:
            Path("in", name).parent.mkdir(parents=True, exist_ok=True)
            Path("in", name).write_text(f"k,name\nsame,{name}\n")
        Path("in/link").symlink_to("a")
        call = ["sort", "-k", "k", "in/a", "empty", "in"]
        self.assertIn("--allow folder-values", self.same_as_one_machine(call, 0))
        self.assertEqual(self.same_as_one_machine([*call, "--allow", "folder-values"], 0), "")
        Path("in/image").write_bytes(b"\x89PNG\r\n\x1a\n\0\0")
        self.assertIn("in/image", self.same_as_one_machine(call, 3))

    def test_files_before_the_window_still_settle_the_format(self):
        call = self.call(
            "sort -k time:date --since '2024-03-06'", [JAVA_LOG] * 3 + [JAVA_LOG.replace(b"-05", b"-06")] * 2
        )
        with mock.patch.object(spark_job, "EARLIER_FILES", 2):
            self.same_as_one_machine(call, 0)

    def test_what_cannot_be_done_across_machines_is_refused(self):
        gff = b"##gff-version 3\nchr1\t.\tgene\t1\t9\t.\t+\t.\tID=a\n"
        for command, contents, status, said in [
            ("sort -k 1", [gff, gff, gff + b"##FASTA\n>chr1\nACGT\n"], 2, "footer"),
            ("sort -k 1 --allow line-ends", [b"a\rb\r", b"c\n"], 3, "some records end in CR alone"),
            ("sort -k n", [b"k,n\nd,4\n", TOTALLED], 3, "total-row"),
            ("sort -ru", [b"a\n"], 2, "-u cannot be honoured across machines"),
            ("sort -", [], 2, "standard input"),
            ("sort -n", [b"a\n"], 2, "-n not recognized"),
            ("merge", [b"a\n"], 2, "invite, class or sort"),
            ("dedupe", [b"a\n"], 2, "need one machine"),
            *(
                (f"sort --{flag}{'1' * flag.endswith('=')}", [b"a\n"], 2, why)
                for flag, why in spark_job.REFUSED.items()
            ),
        ]:
            with self.subTest(command):
                ended, _, message = without_spark(self.call(command, contents))
                self.assertEqual(ended, status)
                self.assertIn(said, message)

    def test_shards_that_would_each_settle_the_format_are_refused(self):
        with mock.patch.object(spark_job, "EARLIER_FILES", 2):
            status, _, said = without_spark(self.call("sort --no-header -k 1", [b"", b"", b"a,1\n", b"b;2\n"]))
        self.assertEqual((status, said), (2, "spark_job.py: the first 2 files have no records; leave them out\n"))

    def test_the_job_knows_every_flag_of_the_commands(self):
        flags = set()
        short = {}
        for command in ["invite", "class", "sort"]:
            manual = one_machine(["help", command])[1].decode()
            # A flag's description goes on until the next flag, and may name aliases.
            for entry in re.split(r"\n(?=  -\w, --|      --)", manual)[1:]:
                letter, name, value = re.match(r" +(?:-(\w), )?--([\w-]+)( <)?", entry).groups()
                flag = name + "=" * bool(value)
                flags.add(flag)
                short |= dict.fromkeys(filter(None, [letter, *re.findall(r"alias(?:es)?:\s+-(\w)", entry)]), flag)
        of_other_commands = {"rows=", "bytes=", "into=", "keep=", "duplicates", "top=", "seed=", "in=", "not-in="}
        self.assertEqual(flags | of_other_commands, {*spark_job.FORWARDED, *spark_job.REFUSED})
        self.assertEqual(short, spark_job.SHORT)

    def test_a_spark_that_cannot_start_is_a_failure_of_the_system(self):
        broken = mock.patch.dict(os.environ, SPARK_HOME=str(Path("absent").resolve()))
        with broken, contextlib.redirect_stderr(io.StringIO()) as said:
            self.assertEqual(spark_job.main(["--output", "out", "--", "invite", "guests"]), 4)
        self.assertIn("Spark failed", said.getvalue())
