"""Orders the records of very large files, by running the tiersort command.

    report = tiersort.sort("in.csv", "out.csv.gz", keys=["severity=high,low"], memory="1G")

Keywords are the command's flags, with underscores. `tiersort sort --help` describes them.
"""

from ._commands import check, class_, count, dedupe, filter, invite, merge, shuffle, sort, split, stream
from ._executable import executable
from ._results import Error, Report, Warning

__all__ = [
    "Error",
    "Report",
    "Warning",
    "check",
    "class_",
    "count",
    "dedupe",
    "executable",
    "filter",
    "invite",
    "merge",
    "shuffle",
    "sort",
    "split",
    "stream",
]
