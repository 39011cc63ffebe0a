"""The workloads in DuckDB, which leaves ties in any order. A third argument limits its memory."""

import sys

import duckdb
import facts

LINES = "sep='\x01', quote='', escape='', header=false, auto_detect=false, columns={'line': 'VARCHAR'}"
RAW = "QUOTE '', DELIMITER '\x01'"
SEVERITY = f"list_position({facts.SEVERITIES}, split_part(line, ',', 3))"
LOG_TIME = "strptime(left(line, 23), '%Y-%m-%d %H:%M:%S,%g')"
SHIP_DATE = "substr(line, instr(line, '-') - 4, 10)::DATE"
PART = "split_part(left(line, 20), ',', 2)::INT"
# One of a minute or more has two numbers.
TOOK = """CASE WHEN ends_with(t, 'ms') THEN t[:-3]::FLOAT8 * 1e6 WHEN ends_with(t, 'µs') THEN t[:-3]::FLOAT8 * 1e3
    WHEN 'm' IN t THEN split_part(t, 'm', 1)::INT * 6e10 + split_part(t, 'm', 2)[:-2]::FLOAT8 * 1e9
    ELSE t[:-2]::FLOAT8 * 1e9 END::BIGINT"""
ORDER = "left(line, instr(line, ',') - 1)::INT"
KEYS = {
    "tiers": SEVERITY,
    "two-keys": f"{SEVERITY}, split_part(line, ',', 4)::INT DESC",
    **dict.fromkeys(["tpch-date", "gzip-in", "gzip-out"], SHIP_DATE),
    "tpch-text": """ltrim(split_part(line, '"', 2))""",
    "tpch-keys": "split_part(line, ',', 15), split_part(line, ',', 6)::FLOAT8 DESC",
    **dict.fromkeys(["lines", "merge", "urls-sort"], "line"),
    "shuffle": "random()",
    "log-level": "instr('FEWI', substr(line, 25, 1))",
    "log-time": LOG_TIME,
    "extract": r"try_cast(regexp_extract(line, 'items/(\d+)', 1) AS INT)",
    "access-time": "strptime(substr(line, instr(line, '[') + 1, 20), '%d/%b/%Y:%H:%M:%S')",
    "json-nested": r"""try_cast(regexp_extract(line, '"durationMillis":(\d+)', 1) AS INT) DESC""",
    "vcf": f"left(line, instr(line, '\t') - 1)::ENUM{tuple(facts.CHROMOSOMES)}, split_part(left(line, 16), '\t', 2)::INT",
    **dict.fromkeys(["names", "latin-1"], "lower(split_part(line, ';', 2))"),
    "alpha": "split_part(line, ';', 2) COLLATE en",
    "limit": "split_part(line, ',', 6)::FLOAT8 DESC LIMIT 100",
    "events-time": "substr(line, 51, 13)::BIGINT",
    "excel-date": """strptime(split_part(line, '"', 8), '%m/%d/%Y')::DATE""",
    "excel-money": """replace(replace(split_part(line, '"', 10), '$', ''), ',', '')::FLOAT8""",
    "xz-in": """split_part(left(line, 12), '"', 2)::INT""",
    "euro-date": "strptime(split_part(line, ';', 3), '%d.%m.%Y %H:%M')",
    "euro-money": "replace(replace(split_part(line, ';', 4), '.', ''), ',', '')::INT",
}
# What to count by, and how the counts end.
COUNTS = {
    "count-top": ("split_part(line, ' ', 7)", "ORDER BY 1 DESC LIMIT 10"),
    "count-few": ("split_part(line, ',', 15)", "ORDER BY 2"),
    "urls-count": ("line", "ORDER BY 2"),
    "per-hour": ("left(line, 13)", "ORDER BY 2"),
}
# The other workloads on whole lines: what to select, and what follows the table.
SELECTS = {
    "latest": (f"arg_max(line, {SHIP_DATE})", f"GROUP BY {PART} ORDER BY {PART}"),
    "dedupe": ("any_value(line)", f"GROUP BY {PART}"),
    "filter": ("line", "WHERE split_part(left(line, 32), ',', 5)::INT > 45"),
    "unique": ("DISTINCT line", "ORDER BY line"),
    "urls-dedupe": ("DISTINCT line", ""),
    "events-id": ("any_value(line)", "GROUP BY substr(line, 8, 36)::UUID"),
    "excel-dedupe": ("any_value(line)", """GROUP BY lower(split_part(line, '"', 6))"""),
    "corpus-dedupe": ("any_value(line)", """GROUP BY line[instr(line, '"text":'):-17]"""),
    "logfmt-took": ("line", f", (SELECT split_part(line, ' took=', 2)[:-24] AS t) ORDER BY {TOOK}"),
    "window": ("line", f"WHERE starts_with(line, '{facts.WINDOW_DAY}') ORDER BY {LOG_TIME}"),
}


def table(path: str, separator: str, skip: int, **columns: str) -> str:
    return f"read_csv('{path}', sep='{separator}', header=false, skip={skip}, auto_detect=false, columns={columns})"


def query(workload: str, path: str) -> tuple[str, str]:
    """The query, and the options of its COPY."""
    if workload == "invite":
        guests = table(path, " ", 1, name="VARCHAR", title="VARCHAR")
        groups = {"sensei": ("teacher", "doctor"), "san": ("student", "other")}
        selects = [f"SELECT name, '{word}' FROM {guests} WHERE title IN {titles}" for word, titles in groups.items()]
        return " UNION ALL ".join(selects), "HEADER false, DELIMITER ' '"
    if depth := facts.CLASS_DEPTHS.get(workload):
        digits = "levels"
        for level, digit in facts.CLASS_DIGITS.items():
            digits = f"replace({digits}, '{level}', '{digit}')"
        people = table(path, ":", 1, name="VARCHAR", levels="VARCHAR")
        return f"SELECT name FROM {people} ORDER BY rpad(reverse({digits}), {depth}, '1'), name", "HEADER false"
    if workload == "bed":
        rows = table(path, "\t", 0, chromosome="VARCHAR", start="INT", stop="INT")
        return f"FROM {rows} ORDER BY chromosome, start", "HEADER false, DELIMITER '\t'"
    if workload == "numbers":
        return f"FROM {table(path, ',', 0, number='UINTEGER')} ORDER BY number", "HEADER false"
    if workload == "jira":
        rows = f"read_csv('{path}', header=true, all_varchar=true, sample_size=1000)"
        return f"FROM {rows} ORDER BY Priority::ENUM{tuple(facts.PRIORITIES)}", "HEADER true"
    files = [path, path] if workload == "merge" else [path]
    # It writes UTF-8 whatever it reads.
    encoding = "latin-1" if workload == "latin-1" else "utf-8"
    rows = f"read_csv({files}, skip={facts.HEADER_LINES.get(workload, 0)}, encoding='{encoding}', {LINES})"
    if workload in COUNTS:
        key, ending = COUNTS[workload]
        return f"SELECT count(), {key} FROM {rows} GROUP BY 2 {ending}", "HEADER false, DELIMITER '\t'"
    if workload == "timeline":
        return f"SELECT '{path}:' || line FROM {rows} ORDER BY {LOG_TIME}", f"{RAW}, HEADER false"
    # The header goes out as the one column's name.
    header = facts.header(workload, path).decode().rstrip("\r\n").replace('"', '""')
    if workload == "split-few":
        return f"""SELECT line AS "{header}", split_part(line, ',', 15) mode FROM {rows}""", f"{RAW}, PARTITION_BY mode"
    if workload == "not-in":
        orders = f"SELECT DISTINCT {ORDER} AS seen FROM read_csv('{facts.half(path)}', skip=1, {LINES})"
        column, ending = "line", f"ANTI JOIN ({orders}) ON {ORDER} = seen"
    else:
        column, ending = SELECTS.get(workload) or ("line", f"ORDER BY {KEYS[workload]}")
    options = f"{RAW}, HEADER {bool(header)}" + (", COMPRESSION gzip" if workload == "gzip-out" else "")
    return f'SELECT {column} AS "{header or "line"}" FROM {rows} {ending}', options


def main(workload: str, path: str, memory: str = "") -> None:
    connection = duckdb.connect(config={"memory_limit": memory} if memory else {})
    connection.execute("SET enable_progress_bar = false")
    select, options = query(workload, path)
    output = facts.PARTS if workload == "split-few" else facts.output()
    connection.execute(f"COPY ({select}) TO '{output}' (FORMAT csv, {options})")


if __name__ == "__main__":
    main(*sys.argv[1:])
