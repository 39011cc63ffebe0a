"""The inputs, and what tiersort is asked to do with them."""

from dataclasses import dataclass

import field
from facts import LEVELS, PRIORITIES
from inputs import Drawn, Generated, Input, Piped


@dataclass(frozen=True)
class Workload:
    name: str
    input: Input
    # tiersort's arguments, as a shell would take them.
    job: str


TABLE = Generated("table.csv", ("table",), 10_000_000)
TIERS = "sort -k severity=critical,high,medium,low"
TWO_KEYS = f"{TIERS} -k latency:num:desc"

LINEITEM = Piped("lineitem.csv", """tpchgen-cli csv -T lineitem --stdout -s "$(awk "BEGIN { print $SCALE * 0.4 }")" """)
JAVA_LOG = Drawn("java.log", field.java_log, 1_600_000)
JIRA_HEADER = "Summary,Issue key,Issue id,Issue Type,Status,Priority,Assignee,Reporter,Created,Description\n"
PEOPLE = Drawn("people.csv", field.people, 6_200_000, "id;name;born;amount\n")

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
        Workload("lines", Drawn("lines.txt", field.lines, 3_000_000), "sort"),
        Workload("log-level", JAVA_LOG, f"sort -k level={','.join(LEVELS)}"),
        Workload("log-time", JAVA_LOG, "sort -k time:date"),
        Workload("access-time", Drawn("access.log", field.access_log, 1_350_000), "sort -k time:date"),
        Workload(
            "json-nested", Drawn("database.jsonl", field.database_log, 385_000), "sort -k attr.durationMillis:num"
        ),
        Workload("vcf", Drawn("calls.vcf", field.variants, 860_000, field.VCF_HEADER), "sort -k 1:natural -k 2:num"),
        Workload("bed", Drawn("peaks.bed", field.intervals, 12_500_000), "sort -k 1 -k 2:num"),
        Workload(
            "jira",
            Drawn("jira.csv", field.issues, 415_000, JIRA_HEADER),
            f"sort -k Priority={','.join(PRIORITIES)}",
        ),
        Workload("names", PEOPLE, "sort -k name:nocase"),
        Workload("euro-date", PEOPLE, "sort -k born:date --date-format '%d.%m.%Y %H:%M'"),
        Workload("euro-money", PEOPLE, "sort -k amount:num"),
    ],
}
WORKLOADS = {workload.name: workload for workloads in SETS.values() for workload in workloads}
