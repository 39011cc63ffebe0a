"""The command that has each peer do a workload."""

from pathlib import Path

import facts

# The scripts by_NAME.py, and the module that each needs. The first is the exact one.
LIBRARIES = {"Polars": "polars", "ClickHouse": "chdb", "DuckDB": "duckdb"}
PEERS = [*LIBRARIES, "sort"]
# The workloads that sort's own keys can express.
SORT_KEYS = {
    **dict.fromkeys(["tpch-date", "gzip-in", "gzip-out"], "-t, -k11,11"),
    "tpch-text": "-t'\"' -k2b,2",
    "tpch-keys": "-t, -k15,15 -k6,6nr",
    "lines": "",
    "log-time": "",
    "access-time": "-t[ -k2.8,2.11 -k2.4,2.6M -k2.1,2.2 -k2.13,2.20",
    "vcf": "-k1,1V -k2,2n",
    "bed": "-k1,1 -k2,2n",
    "euro-date": "-t';' -k3.7,3.10 -k3.4,3.5 -k3.1,3.2 -k3.12,3.16",
}


def command(peer: str, workload: str, path: Path) -> list[str] | None:
    if peer in LIBRARIES:
        return ["python", str(Path(__file__).with_name(f"by_{peer.lower()}.py")), workload, str(path)]
    if workload not in SORT_KEYS:
        return None
    # `read` takes the header, and leaves the records to sort.
    script = 'read -r line; echo "$line"; ' * facts.HEADER_LINES.get(workload, 0)
    script = f"{{ {script} sort -s -S 25% {SORT_KEYS[workload]}; }}"
    script = f'gzip -dc "$1" | {script}' if workload == "gzip-in" else f'{script} < "$1"'
    if workload == "gzip-out":
        script += f" | gzip -{facts.GZIP_LEVEL}"
    return ["bash", "-o", "pipefail", "-c", script, "sort", str(path)]
