#!/usr/bin/env python3
"""Stands in for the command, so that any script that tests the command tests the Spark job too.

A call that the job takes goes through its shards, and is added to the file in TAKEN. Any other goes to the
binary in TIERSORT.
"""

import contextlib
import os
import shutil
import sys
import tempfile

# The job refuses what needs one machine, and a shard refuses a footer.
REFUSALS = ["spark_job.py:", "cut it off first"]

call = sys.argv[1:]
if call[:1] in (["invite"], ["class"], ["sort"]):
    # This imports pyspark, which is too slow to do for every call.
    from common import BINARY, spark_job, without_spark

    spark_job.find_binary = lambda: BINARY
    with tempfile.NamedTemporaryFile() as piped:
        files = []
        # The job reads only files, so standard input becomes one.
        with contextlib.suppress(spark_job.Failure):
            if spark_job.parse_call([*call, piped.name])[1] == [piped.name]:
                shutil.copyfileobj(sys.stdin.buffer, piped)
                piped.seek(0)
                os.dup2(piped.fileno(), sys.stdin.fileno())
                files.append(piped.name)
        status, output, said = without_spark([*call, *files])
    if not any(refusal in said for refusal in REFUSALS):
        with open(os.environ["TAKEN"], "a") as taken:
            print(call, file=taken)
        sys.stdout.buffer.write(output)
        sys.stderr.write(said)
        sys.exit(status)
os.execv(os.environ["TIERSORT"], ["tiersort", *call])
