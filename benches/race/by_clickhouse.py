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
# One number sorts faster than two.
KEYS = {
    "tiers": SEVERITY,
    "two-keys": f"{SEVERITY} * 4294967296 - toUInt32({cell(',', 4)})",
    **dict.fromkeys(["tpch-date", "gzip-in", "gzip-out"], "toDate(substring(line, position(line, '-') - 4, 10))"),
    "tpch-text": "trimLeft(" + cell('"', 2) + ")",
    "tpch-keys": f"{cell(',', 15)}, toFloat64(splitByChar(',', line, 15)[6]) DESC",
    "lines": "line",
    "log-level": rank("substring(line, 25, 1)", [level[0] for level in facts.LEVELS]),
    "log-time": "toUInt64(toDateTime(left(line, 19), 'UTC')) * 1000 + toUInt16(substring(line, 21, 3))",
    "access-time": f"(toUInt64(substring(t, 8, 4)) * 100 + {MONTH}) * 100000000 + toUInt32(concat({CLOCK}))",
    # Zero stands for a missing value, and wraps round to the end.
    "json-nested": "toUInt32(simpleJSONExtractUInt(line, 'durationMillis') - 1)",
    "vcf": rank(cell("\t", 1), facts.CHROMOSOMES) + " * 4294967296 + toUInt32(" + cell("\t", 2) + ")",
    "bed": "splitByChar('\t', line, 2)[1], toUInt32(splitByChar('\t', line, 2)[2])",
    "names": f"lowerUTF8({cell(';', 2)})",
    "euro-date": f"toUInt64(concat({BORN}))",
    "euro-money": "toInt32(replaceOne(replaceAll(substringIndex(line, ';', -1), '.', ''), ',', ''))",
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
    else:
        header = facts.header(workload, path).decode().removesuffix("\n")
        # The header goes out as the one column's name. No record starts as it does.
        column = f"line AS `{header}`" if header else "line"
        records = f"WHERE NOT startsWith(line, '{header[0]}')" if header else ""
        form = "FORMAT TSVRawWithNames" if header else "FORMAT LineAsString"
        mode = f"TRUNCATE COMPRESSION 'gzip' LEVEL {facts.GZIP_LEVEL}" if workload == "gzip-out" else "APPEND"
        write(f"SELECT {column} FROM {lines} {records} ORDER BY {KEYS[workload]}", f"{mode} {form}")


if __name__ == "__main__":
    main(*sys.argv[1:])
