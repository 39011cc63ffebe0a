"""The command that has each peer do a workload."""

from pathlib import Path

import facts

# The scripts by_NAME.py, and the module that each needs.
LIBRARIES = {"Polars": "polars", "ClickHouse": "chdb", "DuckDB": "duckdb"}
PEERS = [*LIBRARIES, "xan", "GNU"]
XAN = "xan@0.61.0"
# It has to write our bytes, where a workload leaves no choice of records and its text is UTF-8.
EXACT = "Polars"
# Polars has no collation, and no library checks an order or seeks in a text file.
UNABLE = {"alpha": ["Polars"], "check": [*LIBRARIES], "seek": [*LIBRARIES]}
# The likeliest winner runs first, so that the others can be stopped early. That is Polars, but for these.
FAVOURITES = {
    **dict.fromkeys(["class", "class-ties", "class-deep", "count-top", "latest", "names", "alpha"], "ClickHouse"),
    **dict.fromkeys(["timeline", "extract", "per-hour", "unique"], "ClickHouse"),
    **dict.fromkeys(["count-few", "limit", "dedupe", "filter", "not-in"], "xan"),
    **dict.fromkeys(["window", "merge", "shuffle"], "GNU"),
}
# The workloads that sort's own keys can express.
SORT_KEYS = {
    **dict.fromkeys(["tpch-date", "gzip-in", "gzip-out"], "-t, -k11,11"),
    "tpch-text": "-t'\"' -k2b,2",
    "tpch-keys": "-t, -k15,15 -k6,6nr",
    "lines": "",
    "log-time": "",
    "unique": "-u",
    "access-time": "-t[ -k2.8,2.11 -k2.4,2.6M -k2.1,2.2 -k2.13,2.20",
    "vcf": "-k1,1V -k2,2n",
    "bed": "-k1,1 -k2,2n",
    "numbers": "-n",
    "urls-sort": "",
    "events-time": "-t: -k3.1,3.13",
    "xz-in": "-k1.2n",
    "euro-date": "-t';' -k3.7,3.10 -k3.4,3.5 -k3.1,3.2 -k3.12,3.16",
}
PRINT_COUNTS = 'END { for (key in n) print n[key] "\\t" key }'
# Those that take other flags, or the usual tools around sort.
PIPELINES = {
    "count-top": f"""awk '{{ n[$7]++ }} {PRINT_COUNTS}' "$1" | sort -rn | sed -n 1,10p""",
    "per-hour": f"""awk '{{ n[substr($0, 1, 13)]++ }} {PRINT_COUNTS}' "$1" | sort -k2""",
    "dedupe": """awk -F, '!seen[$2]++' "$1" """,
    "filter": """awk -F, 'NR == 1 || $5 > 45' "$1" """,
    "not-in": """awk -F, 'NR == FNR { seen[$1]; next } FNR == 1 || !($1 in seen)' "$2" "$1" """,
    "window": f'grep ^{facts.WINDOW_DAY} "$1" | sort',
    "merge": 'sort -m "$1" "$1"',
    "check": 'sort -c "$1"',
    "urls-dedupe": 'sort -u -S 25% "$1"',
    "urls-count": """sort -S 25% "$1" | uniq -c | awk '{ print $1 "\\t" $2 }'""",
    "events-id": """awk '!seen[substr($0, 8, 36)]++' "$1" """,
    "excel-dedupe": """awk -F, '!seen[tolower($3)]++' "$1" """,
    "corpus-dedupe": """awk '{ at = index($0, "\\"text") } !seen[substr($0, at, length() - at - 15)]++' "$1" """,
    "split-few": f"""mkdir {facts.PARTS}; awk -F, 'NR > 1 {{ print > ("{facts.PARTS}/" $15) }}' "$1" """,
    "shuffle": 'shuf "$1"',
}
# xan is raced on the counts and limits of a table, which it is made for, and on the shuffle.
XAN_JOBS = {
    "count-few": """xan freq -p -s l_shipmode "$1" | awk -F, 'NR > 1 { print $3 "\\t" $2 }'""",
    "limit": 'xan top l_extendedprice -p -l 100 "$1"',
    "latest": 'xan top l_shipdate -L -l 1 -g l_partkey "$1" | xan sort -N -s l_partkey',
    "shuffle": 'xan shuffle -n "$1"',
    "dedupe": 'xan dedup --u32 -s l_partkey "$1"',
    "filter": """xan search -p -s l_quantity -r '^(4[6-9]|50)$' "$1" """,
    "not-in": 'xan join --anti l_orderkey "$1" "$2"',
    "urls-dedupe": 'xan dedup -n "$1"',
    "excel-dedupe": """xan map 'lower(email) as key' "$1" | xan dedup -s key""",
    "split-few": f'xan partition -O {facts.PARTS} l_shipmode "$1"',
}


def in_turn(workload: str) -> list[str]:
    return sorted(PEERS, key=lambda peer: peer != FAVOURITES.get(workload))


def command(peer: str, workload: str, path: Path) -> list[str] | None:
    if peer in UNABLE.get(workload, []):
        return None
    if peer in LIBRARIES:
        program = ["python", str(Path(__file__).with_name(f"by_{peer.lower()}.py")), workload]
        if workload == "xz-in":
            # Only ClickHouse reads xz, and on one thread.
            unpacked = 'xz -dc -T0 "$0" > plain.csv && "$@" "$PWD/plain.csv" && rm plain.csv'
            return ["bash", "-c", unpacked, str(path), *program]
        return [*program, str(path)]
    if peer == "xan":
        script = XAN_JOBS.get(workload)
    else:
        script = sort_script(workload) if workload in SORT_KEYS else PIPELINES.get(workload)
    return ["bash", "-o", "pipefail", "-c", script, peer, str(path), facts.half(str(path))] if script else None


def sort_script(workload: str) -> str:
    # `read` takes the header, and leaves the records to sort.
    script = 'read -r line; echo "$line"; ' * facts.HEADER_LINES.get(workload, 0)
    script = f"{{ {script} sort -s -S 25% {SORT_KEYS[workload]}; }}"
    unpack = {"gzip-in": "gzip -dc", "xz-in": "xz -dc -T0"}.get(workload)
    script = f'{unpack} "$1" | {script}' if unpack else f'{script} < "$1"'
    return f"{script} | gzip -{facts.GZIP_LEVEL}" if workload == "gzip-out" else script
