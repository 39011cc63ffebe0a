"""The command-line peers, as shell pipelines that read "$1"."""

RANKS = 'BEGIN { rank["severity"] = 0; rank["critical"] = 1; rank["high"] = 2; rank["medium"] = 3; rank["low"] = 4 }'
TAB = "-t \"$(printf '\\t')\""
SORT = f"sort -s -S 4G {TAB}"
INVITE = r'NR > 1 { print ($2 == "teacher" || $2 == "doctor" ? "0\t" $1 " sensei" : "1\t" $1 " san") }'
CLASS = r"""BEGIN { digit["upper"] = 0; digit["middle"] = 1; digit["lower"] = 2; pad = "1111111111111111111111111111111111" }
NR > 1 { key = ""; for (i = NF - 1; i > 1; i--) key = key digit[$i]
         print substr(key pad, 1, DEPTH) "\t" substr($1, 1, length($1) - 1) }"""
BY_TIER = rf"""awk -F, '{RANKS} {{ print rank[$3] "\t" $0 }}' | {SORT} -k1,1 | cut -f2-"""

AWK = {
    "invite": f"""awk '{INVITE}' "$1" | {SORT} -k1,1 | cut -f2-""",
    "class": f"""awk -v DEPTH=10 '{CLASS}' "$1" | {SORT} | cut -f2-""",
    "class-ties": f"""awk -v DEPTH=2 '{CLASS}' "$1" | {SORT} | cut -f2-""",
    "class-deep": f"""awk -v DEPTH=34 '{CLASS}' "$1" | {SORT} | cut -f2-""",
    "tiers": f'< "$1" {BY_TIER}',
    "two-keys": rf"""awk -F, '{RANKS} {{ print rank[$3] (2000000 - $4) "\t" $0 }}' "$1" | {SORT} -k1,1 | cut -f2-""",
    "date": rf"""awk -F, '{{ print (NR > 1 ? $NF : "") "\t" $0 }}' "$1" | {SORT} -k1,1 | cut -f2-""",
    "gzip": f'gzip -dc "$1" | {BY_TIER}',
}

RANK = "{critical: 1, high: 2, medium: 3, low: 4}[severity]"
XAN = {
    "tiers": f"""xan map '{RANK} as rank' "$1" | xan sort -s rank | xan drop rank""",
    "two-keys": f"""xan map '{RANK} * 10000000 - latency as rank' "$1" | xan sort -N -s rank | xan drop rank""",
    "date": 'xan sort -s seen "$1"',
}
