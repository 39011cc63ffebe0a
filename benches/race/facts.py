"""What the peers are told of the inputs, though tiersort has to find it out.

Each by_PEER.py does one workload: by_PEER.py WORKLOAD FILE > OUTPUT. Most read whole lines as one column
and cut the key out of them, which is up to three times as fast as parsing and printing every cell.
"""

import gzip
import os
import stat
from itertools import islice

SEVERITIES = ["critical", "high", "medium", "low"]
LEVELS = ["FATAL", "ERROR", "WARN", "INFO"]
PRIORITIES = ["Blocker", "Critical", "Major", "Minor", "Trivial"]
CHROMOSOMES = [f"chr{name}" for name in [*range(1, 23), "X", "Y"]]
CLASS_DEPTHS = {"class": 10, "class-ties": 2, "class-deep": 34}
CLASS_DIGITS = {" upper": "0", " middle": "1", " lower": "2", " class": ""}
WINDOW_DAY = "2023-06-14"
# Where a split puts its files, beside the file of standard output.
PARTS = "parts"
# Quicker, and a little larger, than tiersort's default.
GZIP_LEVEL = 2
HEADER_LINES = {
    **dict.fromkeys(["tiers", "two-keys", "tpch-date", "tpch-text", "tpch-keys", "gzip-in", "gzip-out"], 1),
    **dict.fromkeys(["latest", "dedupe", "limit", "count-few", "filter", "not-in"], 1),
    **dict.fromkeys(["names", "alpha", "latin-1", "euro-date", "euro-money"], 1),
    **dict.fromkeys(["excel-dedupe", "excel-date", "excel-money", "split-few", "xz-in"], 1),
    "vcf": len(CHROMOSOMES) + 2,
}


def output() -> str:
    """The file that standard output goes to. A peer may rename a new file over its output, so never /dev/stdout."""
    if not stat.S_ISREG(os.fstat(1).st_mode):
        raise SystemExit("redirect standard output to a file")
    return os.readlink("/proc/self/fd/1")


def half(path: str) -> str:
    """The first half of lineitem, which lies beside it."""
    return path.removesuffix("lineitem.csv") + "half-lineitem.csv"


def header(workload: str, path: str) -> bytes:
    """The lines that stay on top, for workloads that are read as whole lines."""
    with gzip.open(path) if path.endswith(".gz") else open(path, "rb") as lines:
        return b"".join(islice(lines, HEADER_LINES.get(workload, 0)))
