"""The workloads as Polars and DuckDB do them: peers.py PEER JOB FILE [MEMORY].

Writes to standard output the same bytes as tiersort. Runs in the race's virtual environment.
"""

import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import polars as pl

SEVERITIES = ["critical", "high", "medium", "low"]
LEVEL_DIGITS = {" upper": "0", " middle": "1", " lower": "2", " class": ""}
# The peers are told how deep the classes go, which tiersort is not.
DEPTHS = {"class": 10, "class-ties": 2, "class-deep": 34}
TABLE = {"id": "BIGINT", "host": "VARCHAR", "severity": "tier", "latency": "BIGINT", "message": "VARCHAR"}


def polars_invite(path: str) -> "pl.LazyFrame":
    import polars as pl

    schema = pl.Schema({"name": pl.String(), "title": pl.Enum(["teacher", "doctor", "student", "other"])})
    guests = pl.read_csv(path, separator=" ", has_header=False, skip_rows=1, schema=schema).lazy()
    honoured = pl.col("title").is_in(["teacher", "doctor"])
    return pl.concat(
        guests.filter(chosen).select("name", pl.lit(honorific).alias("honorific"))
        for chosen, honorific in [(honoured, "sensei"), (~honoured, "san")]
    )


def polars_class(path: str, depth: int) -> "pl.LazyFrame":
    import polars as pl

    schema = {"name": pl.String, "class": pl.String}
    people = pl.scan_csv(path, separator=":", has_header=False, skip_rows=1, schema=schema)
    digits = pl.col("class").str.replace_many(LEVEL_DIGITS).str.reverse().str.pad_end(depth, "1")
    # A number sorts faster than its digits.
    return people.select("name", key=digits.str.to_integer(base=3)).sort("key", "name").select("name")


def run_polars(job: str, path: str) -> None:
    import polars as pl

    out = sys.stdout.buffer
    tier = pl.Enum(SEVERITIES)
    if job == "invite":
        polars_invite(path).sink_csv(out, separator=" ", include_header=False)
    elif job in DEPTHS:
        polars_class(path, DEPTHS[job]).sink_csv(out, include_header=False)
    elif job == "jsonl":
        rows = pl.scan_ndjson(path).with_columns(pl.col("severity").cast(tier))
        rows.sort("severity", maintain_order=True).sink_ndjson(out)
    elif job == "date":
        instant = pl.col("seen").str.to_datetime("%Y-%m-%dT%H:%M:%SZ")
        pl.scan_csv(path).sort(instant, maintain_order=True).sink_csv(out)
    elif job == "two-keys":
        rows = pl.scan_csv(path, schema_overrides={"severity": tier})
        rows.sort("severity", "latency", descending=[False, True], maintain_order=True).sink_csv(out)
    else:
        # One filter a tier beats sorting by the tier.
        rows = pl.read_csv(path, schema_overrides={"severity": tier}).lazy()
        pl.concat(rows.filter(pl.col("severity") == severity) for severity in SEVERITIES).sink_csv(out)


def duckdb_query(job: str, path: str) -> tuple[str, str]:
    """The query, and the options of its COPY."""

    def people(separator: str) -> str:
        columns = {"name": "VARCHAR", "rest": "VARCHAR"}
        return f"read_csv('{path}', sep='{separator}', header=false, skip=1, auto_detect=false, columns={columns})"

    if job == "invite":
        select = "SELECT name, '{}' FROM " + people(" ").replace("{", "{{").replace("}", "}}") + " WHERE rest IN {}"
        groups = [select.format("sensei", ("teacher", "doctor")), select.format("san", ("student", "other"))]
        return " UNION ALL ".join(groups), "HEADER false, DELIMITER ' '"
    if job in DEPTHS:
        digits = "rest"
        for level, digit in LEVEL_DIGITS.items():
            digits = f"replace({digits}, '{level}', '{digit}')"
        key = f"rpad(reverse({digits}), {DEPTHS[job]}, '1')"
        return f"SELECT name FROM {people(':')} ORDER BY {key}, name", "HEADER false"
    # The id column stands in for the input position, since DuckDB's sort is not stable.
    if job == "jsonl":
        return f"FROM read_ndjson('{path}', columns={TABLE}) ORDER BY severity, id", "FORMAT json"
    columns = TABLE | ({"seen": "VARCHAR"} if job == "date" else {})
    keys = {"date": "seen::TIMESTAMP", "two-keys": "severity, latency DESC"}.get(job, "severity")
    table = f"read_csv('{path}', header=true, auto_detect=false, columns={columns})"
    return f"FROM {table} ORDER BY {keys}, id", "HEADER true"


def run_duckdb(job: str, path: str, memory: str | None) -> None:
    import duckdb

    connection = duckdb.connect(config={"memory_limit": memory} if memory else {})
    connection.execute("SET enable_progress_bar = false")
    connection.execute(f"CREATE TYPE tier AS ENUM {tuple(SEVERITIES)}")
    query, options = duckdb_query(job, path)
    connection.execute(f"COPY ({query}) TO '/dev/stdout' ({options})")


def main() -> None:
    peer, job, path, *memory = sys.argv[1:]
    if peer == "polars":
        run_polars(job, path)
    else:
        run_duckdb(job, path, memory[0] if memory else None)


if __name__ == "__main__":
    main()
