"""Where to look for cliffs: each command, key type, format, codec and selection, on about 100 MB."""

from dataclasses import dataclass
from functools import partial

import awkward
import untuned
from awkward import body, cell
from facts import PARTS
from inputs import Drawn, Generated, Input, Piped, Rewrite


@dataclass(frozen=True)
class Case:
    name: str
    input: Input
    # The command, and flags as --NAME or --NAME=VALUE, which is all that by_library.rs and by_module.py read.
    job: str
    # A file that the job names as {}.
    other: Input | None = None
    # What `cat` copies, if the input is compressed.
    plain: Input | None = None
    # Whether Python can give it line by line. If not, it gives the open file.
    has_lines: bool = True


def orders(form: str, rows: int, separator: str = "") -> Drawn:
    """With a header, if its separator is given."""
    header = separator and separator.join(untuned.ORDER_COLUMNS) + "\n"
    return Drawn(f"orders.{form}", partial(untuned.orders, form), rows, header)


ORDERS = orders("csv", 1_400_000, ",")
ORDERED = Piped("ordered.csv", '"$T" sort -k placed "$IN"', ORDERS)
SOME_ORDERS = Piped("some-orders.csv", """awk 'NR % 3 == 1' "$IN" """, ORDERS)
CUSTOMERS = Piped("customers.txt", 'tail -n +2 "$IN" | cut -d, -f4 | sort -u', ORDERS)
JSON_ORDERS = orders("jsonl", 600_000)
SYSLOG = orders("syslog", 1_600_000)
BY_AMOUNT = "sort --key=amount:num"
TIERS = "sort --key=severity=critical,high,medium,low"
TWO_KEYS = f"{TIERS} --key=latency:num:desc"


def key(kind: str, option: str = "", flags: str = "", command: str = "sort") -> Case:
    table = Drawn(f"{kind}.tsv", partial(untuned.values, kind), 2_000_000, "id\tvalue\tnote\n")
    return Case(f"{kind}{option.partition('=')[0]}", table, f"{command} --key=value{option} {flags}")


def packed(name: str, script: str) -> Case:
    source = Piped(f"orders.{name}", f'{script} < "$IN"', ORDERS)
    return Case(f"from-{name}", source, BY_AMOUNT, plain=ORDERS, has_lines=False)


def rewritten(name: str, shape: str, rewrite: Rewrite, rows: int = 2_000_000, job: str = "") -> Case:
    return Case(name, Generated(f"{name}.txt", (shape,), rows, rewrite), job or shape)


CASES = {
    "commands": [
        Case("sort-lines", ORDERS, "sort"),
        Case("sort-three-keys", ORDERS, "sort --key=region --key=customer --key=placed:desc"),
        Case("sort-sorted", ORDERED, "sort --key=placed"),
        Case("sort-reversed", ORDERED, "sort --key=placed --reverse"),
        Case("sort-spilled", ORDERS, f"{BY_AMOUNT} --memory=16777216"),
        Case("sort-many-tiers", ORDERS, "sort --key=customer=@{}", other=CUSTOMERS),
        Case("sort-relabel", ORDERS, "sort --key=region=north,south,* --relabel=N,S,other"),
        Case("sort-keyed", ORDERS, f"{BY_AMOUNT} --keyed"),
        Case("check-dates", ORDERED, "check --key=placed"),
        Case("merge-dates", ORDERED, "merge --key=placed {}", other=ORDERED),
        Case("split-months", ORDERS, f"split --key=placed:month --into={PARTS}"),
        Case("split-rows", ORDERS, f"split --key=amount --rows=50000 --into={PARTS}"),
        Case("count-pairs", ORDERS, "count --key=region --key=customer"),
        Case("count-amounts", ORDERS, "count --key=amount"),
        Case("dedupe-rows", ORDERS, "dedupe"),
        Case("dedupe-last", ORDERS, "dedupe --key=customer --keep=last"),
        Case("shuffle-rows", ORDERS, "shuffle"),
        Case("shuffle-groups", ORDERS, "shuffle --key=customer"),
    ],
    "keys": [
        *(key("paths", option) for option in [":text", ":nocase", ":natural", ":alpha"]),
        *(key(kind, ":nocase") for kind in ["cyrillic", "greek"]),
        key("cyrillic", ":alpha"),
        key("chinese", ":alpha", "--locale=zh"),
        *(key(kind, ":num") for kind in ["floats", "exponents", "long-ids", "gaps", "percents", "crowns"]),
        *(key(kind, ":date") for kind in ["mail-dates", "worded-dates", "twelve-hours", "unix-fractions"]),
        key("packed-dates", ":date", "--date-format=%d%b%Y:%H%M"),
        key("local-times", ":date", "--zone=America/Chicago"),
        key("local-times", ":day", "--zone=Europe/Lisbon", "count"),
        key("sizes", ":size"),
        *(key(kind, ":duration") for kind in ["clock-spans", "iso-spans"]),
        *(key(kind, ":ip") for kind in ["ipv4", "ipv6"]),
        key("versions", ":version"),
        key("grades", ":class=high,mid,low"),
        *(key(kind) for kind in ["floats", "mail-dates", "ipv4"]),
    ],
    "formats": [
        Case("padded", orders("padded", 1_000_000, " | "), f"{BY_AMOUNT} --delimiter=|"),
        Case("escaped", orders("escaped", 1_300_000, ","), f"{BY_AMOUNT} --escape=\\"),
        Case("stray-quotes", orders("inches", 1_300_000, "\t"), BY_AMOUNT),
        Case("words", orders("words", 1_100_000), "sort --format=words --key=5:num"),
        Case("json-last", JSON_ORDERS, BY_AMOUNT),
        Case("json-escapes", JSON_ORDERS, "sort --key=buyer.name"),
        Case("syslog", SYSLOG, "sort --key=time --year=2024"),
        Case("pattern", SYSLOG, r"count --extract=(?<place>[a-z-]+)\s\w+\[ --key=place"),
        Case("traces", orders("traces", 900_000), "sort --key=time"),
        Case("fasta", orders("fasta", 1_200_000), "sort --record-start=^>"),
        Case("nul", Piped("nul", r"""tr '\n' '\0' < "$IN" """, SYSLOG), "sort --zero-terminated", has_lines=False),
        Case("cr", Piped("cr.csv", r"""tr '\n' '\r' < "$IN" """, ORDERS), BY_AMOUNT, has_lines=False),
        Case("utf-16", Piped("utf-16.csv", 'iconv -f utf-8 -t utf-16 "$IN"', ORDERS), BY_AMOUNT, has_lines=False),
        Case(
            "windows-1251",
            Piped("windows-1251.tsv", 'iconv -f utf-8 -t cp1251 "$IN"', key("cyrillic").input),
            "sort --key=value --encoding=windows-1251",
        ),
    ],
    "codecs": [
        packed("gzip", "gzip"),
        packed("bgzf", '"$T" shuffle --compress gzip'),
        packed("zstd", '"$T" shuffle --compress zstd'),
        packed("xz", "xz -1 -T1"),
        packed("bzip2", "bzip2"),
        *(Case(f"to-{codec}", ORDERS, f"{BY_AMOUNT} --compress={codec}") for codec in ["gzip", "zstd"]),
    ],
    "choices": [
        Case("first-ten", ORDERS, f"{BY_AMOUNT} --limit=10"),
        Case("last-ten", ORDERED, "sort --key=placed:desc --limit=10"),
        Case("sample", ORDERS, "shuffle --limit=1000"),
        Case("unique-keys", ORDERS, "sort --key=customer --unique"),
        Case("three-each", ORDERS, "sort --key=customer --key=amount:desc --limit-per-tier=3"),
        Case("top-ten", ORDERS, "count --key=note --top=10"),
        Case("one-week", ORDERS, "sort --key=placed --since=2024-02-01 --until=2024-02-08"),
        Case("only-listed", ORDERS, "filter --only=region=north,abroad"),
        Case("only-over", JSON_ORDERS, "filter --only=amount>500"),
        Case("grep", SYSLOG, r"filter --grep=(?i)west.*\d7\]"),
        Case("in-set", ORDERS, "filter --key=id --in={}", other=SOME_ORDERS),
        Case("rejects", ORDERS, "sort --key=region=north,east,south,west --rejects=rejected --allow=rejects"),
    ],
    "awkward": [
        rewritten("crlf-guests", "invite", awkward.crlf, 5_000_000),
        rewritten("capital-titles", "invite", body(str.title), 5_000_000),
        rewritten("crlf-classes", "class", awkward.crlf),
        rewritten("hyphenated-classes", "class", body(awkward.hyphenate)),
        rewritten("long-names", "class", body(lambda line: "x" * 60 + line), 900_000),
        rewritten("100-levels", "class", body(awkward.deepen), 160_000),
        rewritten("all-quoted", "table", awkward.quote_all, job=TWO_KEYS),
        rewritten("broken-lines", "table", cell(4, awkward.break_lines), job=TIERS),
        rewritten("100-columns", "table", awkward.widen, 300_000, TIERS),
        rewritten("equal-keys", "table", body(awkward.equalise), job=TWO_KEYS),
    ],
}
