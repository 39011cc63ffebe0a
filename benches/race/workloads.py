"""The inputs, and what tiersort is asked to do with them."""

from dataclasses import dataclass, replace

import common
import field
from facts import LEVELS, PARTS, PRIORITIES, WINDOW_DAY
from inputs import Drawn, Generated, Input, Piped


@dataclass(frozen=True)
class Workload:
    name: str
    input: Input
    # tiersort's arguments, as a shell would take them.
    job: str
    # Where peers are free to keep other records, or to print them otherwise: a filter for what has to agree.
    essence: str = ""
    # How many times the input is given.
    copies: int = 1
    # A second file, whose path takes the place of SET in the job.
    set_file: Input | None = None


TABLE = Generated("table.csv", ("table",), 10_000_000)
TIERS = "sort -k severity=critical,high,medium,low"
TWO_KEYS = f"{TIERS} -k latency:num:desc"

LINEITEM = Piped("lineitem.csv", """tpchgen-cli csv -T lineitem --stdout -s "$(awk "BEGIN { print $SCALE * 0.4 }")" """)
HALF = Piped("half-lineitem.csv", 'head -n "$(($(wc -l < "$IN") / 2))" "$IN"', LINEITEM)
LINES = Drawn("lines.txt", field.lines, 3_000_000)
SORTED_LINES = Piped("sorted-lines.txt", '"$T" sort "$IN"', LINES)
# A csv reader takes each of these for one cell.
UNQUOTED_LINES = Piped("unquoted-lines.txt", """tr '",' __ < "$IN" """, LINES)
JAVA_LOG = Drawn("java.log", field.java_log, 1_600_000)
# The same lines on each of ten days.
LONG_LOG = Piped(
    "long.log",
    """cut -c11- "$IN" | "$T" sort | { day=$(mktemp); cat > "$day"
    for date in 2024-03-{01..10}; do sed "s/^/$date/" "$day"; done; rm "$day"; }""",
    JAVA_LOG,
)
ACCESS_LOG = Drawn("access.log", field.access_log, 1_350_000)
DATABASE_LOG = Drawn("database.jsonl", field.database_log, 380_000)
JIRA_HEADER = "Summary,Issue key,Issue id,Issue Type,Status,Priority,Assignee,Reporter,Created,Description\n"
PEOPLE = Drawn("people.csv", field.people, 6_200_000, "id;name;born;amount\n")
WESTERN_PEOPLE = replace(PEOPLE, name="people-latin-1.csv", make=field.western_people, encoding="latin-1")
URLS = Drawn("urls.txt", common.urls, 3_500_000)
EVENTS = Drawn("events.jsonl", common.events, 2_800_000)
EXPORT = Drawn("export.csv", common.customers, 3_600_000, common.EXPORT_HEADER)
# It has the dictionary and the blocks of xz's default level, and takes a sixth of the time to make.
PACKED_EXPORT = Piped("export.csv.xz", 'xz -T2 --lzma2=preset=0,dict=8MiB < "$IN"', EXPORT)

COUNTS = "grep -o '^[0-9]\\+'"
# A peer may give the rows in another order, and quote them otherwise.
ROWS = "cut -d, -f1,4 | sort"
COUNT_TOP = Workload("count-top", ACCESS_LOG, "count --format words -k 7 --top 10", COUNTS)
LATEST = Workload(
    "latest", LINEITEM, "sort -k l_partkey:num -k l_shipdate:date:desc --limit-per-tier 1", "cut -d, -f2,11"
)
UNIQUE = Workload("unique", Drawn("repeats.jsonl", field.repeated_database_log, 380_000), "sort -u", "cat")
DEDUPE = Workload("dedupe", LINEITEM, "dedupe -k l_partkey", "cut -d, -f2 | sort")

DISTINCT_PATHS = Piped("distinct-paths.log", """awk '{ $7 = $7 "?" NR; print }' "$IN" """, ACCESS_LOG)
DISTINCT_PARTS = Piped(
    "distinct-parts.csv", """awk -F, -v OFS=, 'NR > 1 { $2 = NR * 1000003 % 999999937 } { print }' "$IN" """, LINEITEM
)


def with_many_groups(usual: Workload, distinct: Input) -> list[Workload]:
    """The job in little memory, with all its keys distinct, and with both."""
    return [
        replace(usual, name=f"{usual.name}-64m", job=f"{usual.job} -m 64M"),
        replace(usual, name=f"{usual.name}-distinct", input=distinct),
        replace(usual, name=f"{usual.name}-distinct-64m", input=distinct, job=f"{usual.job} -m 64M"),
    ]


SETS = {
    "generator": [
        Workload("invite", Generated("invite.txt", ("invite",), 25_000_000), "invite"),
        Workload("class", Generated("class.txt", ("class",), 10_000_000), "class"),
        Workload("class-ties", Generated("class-ties.txt", ("class", "--variant", "ties"), 10_000_000), "class"),
        Workload("class-deep", Generated("class-deep.txt", ("class", "--variant", "deep"), 2_000_000), "class"),
        Workload("tiers", TABLE, TIERS),
        Workload("two-keys", TABLE, TWO_KEYS),
    ],
    "field": [
        Workload("tpch-date", LINEITEM, "sort -k l_shipdate:date"),
        Workload("tpch-text", LINEITEM, "sort -k l_comment"),
        Workload("tpch-keys", LINEITEM, "sort -k l_shipmode -k l_extendedprice:num:desc"),
        Workload("gzip-out", LINEITEM, "sort -k l_shipdate:date --compress gzip"),
        Workload("gzip-in", Piped("lineitem.csv.gz", 'gzip < "$IN"', LINEITEM), "sort -k l_shipdate:date"),
        Workload("lines", LINES, "sort"),
        Workload("log-level", JAVA_LOG, f"sort -k level={','.join(LEVELS).lower()}"),
        Workload("log-time", JAVA_LOG, "sort -k time:date"),
        Workload("timeline", JAVA_LOG, "sort -k time:date --with-filename", "cut -d, -f1"),
        Workload("access-time", ACCESS_LOG, "sort -k time:date"),
        Workload("extract", ACCESS_LOG, r"sort --format words --extract 'items/(?<item>\d+)' -k item:num"),
        Workload("json-nested", DATABASE_LOG, "sort -k attr.durationMillis:num:desc"),
        Workload("vcf", Drawn("calls.vcf", field.variants, 860_000, field.VCF_HEADER), "sort -k 1:natural -k 2:num"),
        Workload("bed", Drawn("peaks.bed", field.intervals, 12_500_000), "sort --no-header -k 1 -k 2:num"),
        Workload(
            "jira",
            Drawn("jira.csv", field.issues, 415_000, JIRA_HEADER),
            f"sort -k Priority={','.join(PRIORITIES)}",
        ),
        Workload("names", PEOPLE, "sort -k name:nocase"),
        Workload("latin-1", WESTERN_PEOPLE, "sort -k name:nocase --encoding latin1"),
        Workload("alpha", PEOPLE, "sort -k name:alpha"),
        Workload("euro-date", PEOPLE, "sort -k born:date --date-format '%d.%m.%Y %H:%M'"),
        Workload("euro-money", PEOPLE, "sort -k amount:num"),
    ],
    "everyday": [
        COUNT_TOP,
        Workload("count-few", LINEITEM, "count -k l_shipmode", f"{COUNTS} | sort"),
        Workload("per-hour", JAVA_LOG, "count -k time:hour", COUNTS),
        Workload("limit", LINEITEM, "sort -k l_extendedprice:num:desc --limit 100", "cut -d, -f6"),
        LATEST,
        UNIQUE,
        DEDUPE,
        Workload("filter", LINEITEM, "filter --only 'l_quantity>45'", ROWS),
        Workload("not-in", LINEITEM, "filter -k l_orderkey --not-in SET", ROWS, set_file=HALF),
        Workload("window", JAVA_LOG, f"sort -k time:date --since {WINDOW_DAY} --until 2023-06-15", "cut -c-23"),
        Workload(
            "seek",
            LONG_LOG,
            "merge -k time:date --assume-sorted --since '2024-03-07 14:00' --until '2024-03-07 14:10'",
            "cat",
        ),
        Workload("merge", SORTED_LINES, "merge", "cat", copies=2),
        Workload("shuffle", UNQUOTED_LINES, "shuffle", "sort"),
        Workload("check", SORTED_LINES, "check", "cat"),
    ],
    "common": [
        Workload("numbers", Drawn("integers.txt", common.integers, 30_000_000), "sort -k 1:num", "cat"),
        Workload("urls-dedupe", URLS, "dedupe", "sort"),
        Workload("urls-count", URLS, "count", "sort"),
        Workload("urls-sort", URLS, "sort", "cat"),
        Workload("events-id", EVENTS, "dedupe -k id", "cut -d'\"' -f4 | sort"),
        Workload("events-time", EVENTS, "sort -k ts:date"),
        Workload("logfmt-took", Drawn("requests.log", common.requests, 2_100_000), "sort -k took:duration"),
        Workload("excel-dedupe", EXPORT, "dedupe -k email:nocase", "tr -d '\"' | cut -d, -f3 | tr A-Z a-z | sort"),
        Workload("excel-date", EXPORT, "sort -k joined:date"),
        Workload("excel-money", EXPORT, "sort -k balance:num"),
        Workload(
            "corpus-dedupe",
            Drawn("corpus.jsonl", common.documents, 140_000),
            "dedupe -k text",
            "cut -d, -f3- | sed 's/,\"score\":[0-9.]*}$//' | sort",
        ),
        Workload(
            "split-few",
            LINEITEM,
            f"split -k l_shipmode --into {PARTS}",
            f"""find {PARTS} -type f -exec sh -c 'grep -v ^l_ "$0" | cut -d, -f1,4 | sort | cksum' {{}} ';' | sort""",
        ),
        Workload("xz-in", PACKED_EXPORT, "sort -k id:num"),
    ],
    "groups": [
        *with_many_groups(COUNT_TOP, DISTINCT_PATHS),
        *with_many_groups(LATEST, DISTINCT_PARTS),
        *with_many_groups(UNIQUE, DATABASE_LOG),
        *with_many_groups(DEDUPE, DISTINCT_PARTS),
    ],
}
# The sets that peers run.
HEADINGS = {
    "generator": "The generator's shapes",
    "field": "Full sorts of what people bring",
    "everyday": "Other jobs",
    "common": "Numbers, addresses, events and exports",
}
WORKLOADS = {workload.name: workload for workloads in SETS.values() for workload in workloads}
