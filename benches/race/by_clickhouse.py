"""The workloads in ClickHouse, which leaves ties in any order."""

import sys

import chdb  # type: ignore[import-not-found, import-untyped, unused-ignore]
import facts


def cell(separator: str, number: int) -> str:
    return f"splitByChar('{separator}', line, {number})[{number}]"


def rank(value: str, tiers: list[str]) -> str:
    return f"transform({value}, {tiers}, {list(range(len(tiers)))}, 0)"


SEVERITY = rank(cell(",", 3), facts.SEVERITIES)
# Cutting the digits out of a date is nearly three times as fast as parseDateTime.
BORN = f"substring({cell(';', 3)} AS t, 7, 4), substring(t, 4, 2), left(t, 2), substring(t, 12, 2), right(t, 2)"
MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec"
MONTH = f"position('{MONTHS}', substring(substring(line, position(line, '[') + 1, 20) AS t, 4, 3))"
CLOCK = "left(t, 2), substring(t, 13, 2), substring(t, 16, 2), right(t, 2)"
LOG_TIME = "toUInt64(toDateTime(left(line, 19), 'UTC')) * 1000 + toUInt16(substring(line, 21, 3))"
SHIP_DATE = "toDate(substring(line, position(line, '-') - 4, 10))"
PART = f"toUInt32({cell(',', 2)})"
# A duration of a minute or more has two numbers.
TOOK = """toUInt64(round(multiIf(
    endsWith(substring(line, position(line, ' took=') + 6, -23) AS t, 'ms'), toFloat64OrZero(left(t, -2)) * 1e6,
    endsWith(t, 'µs'), toFloat64OrZero(left(t, -3)) * 1e3,
    toUInt32OrZero(left(t, (position(t, 'm') AS m) - 1)) * 6e10 + toFloat64OrZero(substring(t, m + 1, -1)) * 1e9)))"""
JOINED = "splitByChar('/', " + cell('"', 8) + ")"
ORDER = "toUInt32OrZero(left(line, position(line, ',') - 1))"
# One number sorts faster than two.
KEYS = {
    "tiers": SEVERITY,
    "two-keys": f"{SEVERITY} * 4294967296 - toUInt32({cell(',', 4)})",
    **dict.fromkeys(["tpch-date", "gzip-in", "gzip-out"], SHIP_DATE),
    "tpch-text": "trimLeft(" + cell('"', 2) + ")",
    "tpch-keys": f"{cell(',', 15)}, toFloat64(splitByChar(',', line, 15)[6]) DESC",
    **dict.fromkeys(["lines", "urls-sort"], "line"),
    "shuffle": "rand()",
    "log-level": rank("substring(line, 25, 1)", [level[0] for level in facts.LEVELS]),
    "log-time": LOG_TIME,
    "extract": "toUInt32(toUInt32OrDefault(extract(line, 'items/([0-9]+)'), 4294967295::UInt32))",
    "access-time": f"(toUInt64(substring(t, 8, 4)) * 100 + {MONTH}) * 100000000 + toUInt32(concat({CLOCK}))",
    # A missing value reads as zero, and so comes last.
    "json-nested": "toUInt32(simpleJSONExtractUInt(line, 'durationMillis')) DESC",
    "vcf": rank(cell("\t", 1), facts.CHROMOSOMES) + " * 4294967296 + toUInt32(" + cell("\t", 2) + ")",
    "bed": "splitByChar('\t', line, 2)[1], toUInt32(splitByChar('\t', line, 2)[2])",
    "names": f"lowerUTF8({cell(';', 2)})",
    "latin-1": f"lowerUTF8(convertCharset({cell(';', 2)}, 'latin1', 'utf-8'))",
    "alpha": f"{cell(';', 2)} COLLATE 'en'",
    "limit": f"toFloat64({cell(',', 6)}) DESC LIMIT 100",
    "events-time": "toUInt64(substring(line, 51, 13))",
    "logfmt-took": TOOK,
    "excel-date": f"makeDate(toUInt16(({JOINED} AS t)[3]), toUInt8(t[1]), toUInt8(t[2]))",
    "excel-money": "toFloat64(replaceAll(replaceOne(" + cell('"', 10) + ", '$', ''), ',', ''))",
    "xz-in": "toUInt32(" + cell('"', 2) + ")",
    "euro-date": f"toUInt64(concat({BORN}))",
    "euro-money": "toInt32(replaceOne(replaceAll(substringIndex(line, ';', -1), '.', ''), ',', ''))",
}
# What to count by, and how the counts end.
COUNTS = {
    "count-top": (cell(" ", 7), "ORDER BY n DESC LIMIT 10"),
    "count-few": (cell(",", 15), "ORDER BY k"),
    "urls-count": ("line", "ORDER BY k"),
    "per-hour": ("left(line, 13)", "ORDER BY k"),
}
# The other workloads on whole lines: what to select, which lines, and what follows.
SELECTS = {
    "latest": (f"argMax(line, {SHIP_DATE})", "true", f"GROUP BY {PART} AS part ORDER BY part"),
    "dedupe": ("any(line)", "true", f"GROUP BY {PART}"),
    "filter": ("line", f"toUInt8OrZero({cell(',', 5)}) > 45", ""),
    "unique": ("line", "true", "GROUP BY line ORDER BY line"),
    "urls-dedupe": ("DISTINCT line", "true", ""),
    "events-id": ("line", "true", "LIMIT 1 BY toUUID(substring(line, 8, 36))"),
    "excel-dedupe": ("line", "true", "LIMIT 1 BY lower(" + cell('"', 6) + ")"),
    "corpus-dedupe": ("line", "true", """LIMIT 1 BY substring(line, position(line, '"text":'), -16)"""),
    "window": ("line", f"startsWith(line, '{facts.WINDOW_DAY}')", f"ORDER BY {LOG_TIME}"),
}


def write(select: str, form: str = "APPEND FORMAT LineAsString", *settings: str) -> None:
    chosen = ", ".join(["storage_file_read_method = 'mmap'", *settings])
    chdb.query(f"{select} INTO OUTFILE '{facts.output()}' {form} SETTINGS {chosen}")


def main(workload: str, path: str) -> None:
    lines = f"file('{path}', LineAsString)"
    if workload == "invite":
        for honorific, titles in {"sensei": ["teacher", "doctor"], "san": ["student", "other"]}.items():
            chosen = " OR ".join(f"endsWith(line, ' {title}')" for title in titles)
            select = f"SELECT concat(left(line, position(line, ' ')), '{honorific}') FROM {lines} WHERE {chosen}"
            write(select, "APPEND FORMAT LineAsString", "parallelize_output_from_storages = 0")
    elif depth := facts.CLASS_DEPTHS.get(workload):
        # Each level has a letter that no other word has. The rest are deleted.
        digits = f"rightPad(reverse(translate(substring(line, colon), 'umwpeirdlocas :', '012')), {depth}, '1')"
        key = f"toUInt64({digits})" if depth < 20 else digits
        name = "left(line, (position(line, ':') AS colon) - 1) AS name"
        write(f"SELECT {name} FROM {lines} WHERE colon > 0 ORDER BY {key}, name")
    elif workload == "jira":
        with open(path) as file:
            columns = ", ".join(f"`{name}` String" for name in file.readline().strip().split(","))
        rows = f"file('{path}', CSVWithNames, '{columns}')"
        write(f"SELECT * FROM {rows} ORDER BY {rank('Priority', facts.PRIORITIES)}", "APPEND FORMAT CSVWithNames")
    elif workload == "numbers":
        write(f"SELECT n FROM file('{path}', TSV, 'n UInt32') ORDER BY n", "APPEND FORMAT TSV")
    elif workload == "split-few":
        header = facts.header(workload, path).decode().strip()
        parts = f"file('{facts.PARTS}/{{_partition_id}}', TSVRawWithNames, '`{header}` String')"
        mode = f"splitByChar(',', `{header}`, 15)[15]"
        chdb.query(
            f"INSERT INTO FUNCTION {parts} PARTITION BY {mode} FROM {lines} SELECT line WHERE line > '0' AND line < ':'"
        )
    elif workload == "timeline":
        write(f"SELECT concat('{path}:', line) FROM {lines} ORDER BY {LOG_TIME}")
    elif workload == "merge":
        write(f"SELECT line FROM (SELECT line FROM {lines} UNION ALL SELECT line FROM {lines}) ORDER BY line")
    else:
        by_lines(workload, path, lines)


def by_lines(workload: str, path: str, lines: str) -> None:
    header = facts.header(workload, path).decode().removesuffix("\n")
    # No record starts as the header does.
    start = "#" if header.startswith("#") else header[:2]
    records = f"{lines} WHERE NOT startsWith(line, '{start}')" if header else f"{lines} WHERE true"
    if workload in COUNTS:
        key, ending = COUNTS[workload]
        write(f"SELECT count() AS n, {key} AS k FROM {records} GROUP BY k {ending}", "APPEND FORMAT TSVRaw")
        return
    if workload == "not-in":
        orders = f"SELECT {ORDER} FROM file('{facts.half(path)}', LineAsString)"
        column, chosen, ending = "line", f"{ORDER} NOT IN ({orders})", ""
    else:
        column, chosen, ending = SELECTS.get(workload) or ("line", "true", f"ORDER BY {KEYS[workload]}")
    # The header goes out as the one column's name.
    column += f" AS `{header}`" if header else ""
    form = "FORMAT TSVRawWithNames" if header else "FORMAT LineAsString"
    mode = f"TRUNCATE COMPRESSION 'gzip' LEVEL {facts.GZIP_LEVEL}" if workload == "gzip-out" else "APPEND"
    write(f"SELECT {column} FROM {records} AND {chosen} {ending}", f"{mode} {form}")


if __name__ == "__main__":
    main(*sys.argv[1:])
