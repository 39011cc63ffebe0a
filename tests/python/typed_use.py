"""Only for mypy, which also fails where a line that is marked as an error is none."""

import gzip
import io
import sys
from pathlib import Path

import tiersort

written: int = tiersort.sort("in.csv", Path("out.csv"), keys=["id:num"], memory="1G", limit=None).written
in_order: bool = tiersort.check([Path("a.csv"), Path("b.csv")], keys="id")
tiersort.merge(["a.csv", "b.csv"], io.BytesIO())
tiersort.dedupe((line.encode() for line in sys.stdin), sys.stdout.buffer, keep="last")
with gzip.open("in.gz") as source, gzip.open("out.gz", "wb") as output:
    tiersort.count(source, output, top=3)
with tiersort.stream("sort", "in.csv", unique=True) as lines:
    first: bytes = lines.readline()

tiersort.sort("in.csv", "out.csv", top=3)  # type: ignore[call-arg]
tiersort.sort("in.csv", "out.csv", limit="3")  # type: ignore[arg-type]
tiersort.sort("in.csv", io.StringIO())  # type: ignore[arg-type]
