"""The workloads in Polars. A stable sort costs it no more, so a full sort has exactly the bytes that ours should."""

import gzip
import sys
from collections.abc import Callable
from pathlib import Path

import facts
import polars as pl

LINE = pl.col("line")
OUT = sys.stdout.buffer


def cell(separator: str, index: int) -> pl.Expr:
    return LINE.str.split_exact(separator, index).struct[index]


def rank(value: pl.Expr, tiers: list[str]) -> pl.Expr:
    return value.cast(pl.Enum(tiers)).to_physical()


def pair(high: pl.Expr, low: pl.Expr) -> pl.Expr:
    """One number sorts faster than two."""
    return high.cast(pl.Int64) * 2**32 + low.cast(pl.Int64)


def took() -> pl.Expr:
    """In nanoseconds. One of a minute or more has two numbers."""
    text = cell(" took=", 1).str.head(-23)
    parts = text.str.strip_chars_end("µms").str.split_exact("m", 1)
    first, second = (parts.struct[index].cast(pl.Float64) for index in range(2))
    unit = pl.when(text.str.ends_with("ms")).then(1e6).when(text.str.ends_with("µs")).then(1e3).otherwise(1e9)
    return (first * 6e10 + second * 1e9).fill_null(first * unit).round().cast(pl.Int64)


SHIP_DATE = cell(",", 10).str.to_date("%Y-%m-%d")
PART = cell(",", 1).cast(pl.UInt32)
ORDER = cell(",", 0).cast(pl.UInt32)
LOG_TIME = LINE.str.head(23).str.to_datetime("%Y-%m-%d %H:%M:%S,%3f")
KEYS: dict[str, Callable[[], list[pl.Expr]]] = {
    "two-keys": lambda: [pair(rank(cell(",", 2), facts.SEVERITIES), -cell(",", 3).cast(pl.Int64))],
    **dict.fromkeys(["tpch-date", "gzip-in", "gzip-out"], lambda: [SHIP_DATE]),
    "tpch-text": lambda: [cell('"', 1).str.strip_chars(" ")],
    "tpch-keys": lambda: [cell(",", 14), -cell(",", 5).cast(pl.Float64)],
    "lines": lambda: [LINE],
    "log-time": lambda: [LOG_TIME],
    "extract": lambda: [LINE.str.extract(r"items/(\d+)").cast(pl.UInt32)],
    "access-time": lambda: [cell("[", 1).str.head(20).str.to_datetime("%d/%b/%Y:%H:%M:%S")],
    "json-nested": lambda: [-LINE.str.extract(r'"durationMillis":(\d+)').cast(pl.Int32)],
    "vcf": lambda: [pair(rank(cell("\t", 0), facts.CHROMOSOMES), cell("\t", 1))],
    **dict.fromkeys(["names", "latin-1"], lambda: [cell(";", 1).str.to_lowercase()]),
    "urls-sort": lambda: [LINE],
    "events-time": lambda: [LINE.str.slice(50, 13).cast(pl.Int64)],
    "logfmt-took": lambda: [took()],
    "excel-date": lambda: [cell('"', 7).str.to_date("%m/%d/%Y")],
    "excel-money": lambda: [cell('"', 9).str.replace_many({"$": "", ",": "", ".": ""}).cast(pl.Int32)],
    "xz-in": lambda: [cell('"', 1).cast(pl.UInt32)],
    "euro-date": lambda: [cell(";", 2).str.to_datetime("%d.%m.%Y %H:%M")],
    "euro-money": lambda: [cell(";", 3).str.replace_many({".": "", ",": ""}).cast(pl.Int64)],
}
# The workloads that do more to whole lines than sort them.
CHANGES: dict[str, Callable[[pl.LazyFrame], pl.LazyFrame]] = {
    "tiers": lambda rows: by_tier(rows, cell(",", 2), facts.SEVERITIES),
    "log-level": lambda rows: by_tier(rows, LINE.str.slice(24, 1), [level[0] for level in facts.LEVELS]),
    "limit": lambda rows: rows.sort(cell(",", 5).cast(pl.Float64), descending=True).head(100),
    "latest": lambda rows: rows.group_by(part=PART).agg(LINE.max_by(SHIP_DATE)).sort("part").select(LINE),
    "dedupe": lambda rows: first_of_each(rows, PART),
    "filter": lambda rows: rows.filter(cell(",", 4).cast(pl.UInt8) > 45),
    "unique": lambda rows: rows.unique().sort(LINE),
    "window": lambda rows: rows.filter(LINE.str.starts_with(facts.WINDOW_DAY)).sort(LOG_TIME),
    "shuffle": lambda rows: rows.select(LINE.shuffle()),
    "urls-dedupe": lambda rows: rows.unique(),
    "events-id": lambda rows: first_of_each(rows, LINE.str.slice(7, 36)),
    "excel-dedupe": lambda rows: first_of_each(rows, cell('"', 5).str.to_lowercase()),
    "corpus-dedupe": lambda rows: first_of_each(rows, cell('"text":', 1).str.head(-16)),
    "merge": lambda rows: rows.merge_sorted(rows, "line"),
}


def by_tier(rows: pl.LazyFrame, value: pl.Expr, tiers: list[str]) -> pl.LazyFrame:
    """One filter a tier beats sorting by the tier."""
    ranked = rows.with_columns(rank=rank(value, tiers)).collect().lazy()
    return pl.concat(ranked.filter(pl.col("rank") == index) for index in range(len(tiers))).drop("rank")


def first_of_each(rows: pl.LazyFrame, key: pl.Expr) -> pl.LazyFrame:
    return rows.group_by(key=key).agg(LINE.first()).select(LINE)


def invite(path: str) -> None:
    schema = pl.Schema({"name": pl.String(), "title": pl.Enum(["teacher", "doctor", "student", "other"])})
    guests = pl.read_csv(path, separator=" ", has_header=False, skip_rows=1, schema=schema).lazy()
    honoured = pl.col("title").is_in(["teacher", "doctor"])
    for chosen, ending in [(honoured, " sensei\n"), (~honoured, " san\n")]:
        names = guests.filter(chosen).select("name")
        names.sink_csv(OUT, include_header=False, quote_style="never", line_terminator=ending)


def classes(path: str, depth: int) -> None:
    schema = {"name": pl.String, "class": pl.String}
    people = pl.scan_csv(path, separator=":", has_header=False, skip_rows=1, schema=schema)
    digits = pl.col("class").str.replace_many(facts.CLASS_DIGITS).str.reverse().str.pad_end(depth, "1")
    names = people.select("name", key=digits.str.to_integer(base=3)).sort("key", "name").select("name")
    names.sink_csv(OUT, include_header=False, quote_style="never")


def bed(path: str) -> None:
    """Its lines are so short that parsing them is the quicker way."""
    chromosome = pl.Enum(sorted(facts.CHROMOSOMES))
    schema = pl.Schema({"chromosome": chromosome, "start": pl.UInt32(), "end": pl.UInt32()})
    rows = pl.scan_csv(path, separator="\t", has_header=False, schema=schema)
    key = pair(pl.col("chromosome").to_physical(), pl.col("start"))
    rows.sort(key, maintain_order=True).sink_csv(OUT, separator="\t", include_header=False, quote_style="never")


def numbers(path: str) -> None:
    rows = pl.scan_csv(path, has_header=False, schema={"number": pl.UInt32})
    rows.sort("number").sink_csv(OUT, include_header=False)


def split(path: str) -> None:
    header = facts.header("split-few", path).decode().strip()
    rows = pl.scan_lines(path).slice(1).select(LINE.alias(header), mode=cell(",", 14))
    rows.sink_csv(pl.PartitionBy(facts.PARTS, key="mode", include_key=False), quote_style="never", mkdir=True)


def count(workload: str, path: str) -> None:
    if workload == "count-few":
        keys = pl.scan_csv(path, infer_schema=False).select(key="l_shipmode")
    else:
        key = {"count-top": cell(" ", 6), "per-hour": LINE.str.head(13), "urls-count": LINE}[workload]
        keys = pl.scan_lines(path).select(key=key)
    counts = keys.group_by("key").len()
    counts = counts.sort("len", descending=True).head(10) if workload == "count-top" else counts.sort("key")
    counts.select("len", "key").sink_csv(OUT, separator="\t", include_header=False)


def lines(workload: str, path: str) -> None:
    # It reads and writes UTF-8 alone.
    source = Path(path).read_bytes().decode("latin-1").encode() if workload == "latin-1" else path
    rows = pl.scan_lines(source).slice(facts.HEADER_LINES.get(workload, 0))
    if workload in CHANGES:
        rows = CHANGES[workload](rows)
    elif workload == "not-in":
        orders = pl.scan_lines(facts.half(path)).slice(1).select(ORDER).unique().collect().to_series()
        rows = rows.filter(~ORDER.is_in(orders.implode()))
    elif workload == "timeline":
        rows = rows.sort(LOG_TIME, maintain_order=True).select(f"{path}:" + LINE)
    else:
        rows = rows.sort(KEYS[workload](), maintain_order=True, nulls_last=True)
    header = facts.header(workload, path)
    is_packed = workload == "gzip-out"
    OUT.write(gzip.compress(header) if is_packed else header)
    OUT.flush()
    rows.sink_csv(
        OUT,
        include_header=False,
        quote_style="never",
        line_terminator="\r\n" if header.endswith(b"\r\n") else "\n",
        compression="gzip" if is_packed else "uncompressed",
        compression_level=facts.GZIP_LEVEL if is_packed else None,
    )


def main(workload: str, path: str) -> None:
    if workload == "invite":
        invite(path)
    elif workload in facts.CLASS_DEPTHS:
        classes(path, facts.CLASS_DEPTHS[workload])
    elif workload == "bed":
        bed(path)
    elif workload in ["count-top", "count-few", "per-hour", "urls-count"]:
        count(workload, path)
    elif workload == "numbers":
        numbers(path)
    elif workload == "split-few":
        split(path)
    elif workload == "jira":
        by_tier(pl.scan_csv(path, infer_schema=False), pl.col("Priority"), facts.PRIORITIES).sink_csv(OUT)
    else:
        lines(workload, path)


if __name__ == "__main__":
    main(*sys.argv[1:])
