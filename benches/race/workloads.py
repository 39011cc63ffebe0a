"""The inputs, and what each tool is asked to do with them."""

import gzip
import json
import os
import random
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

# Rewrites a generated line, given its index. Line 0 is the count or the header.
Rewrite = Callable[[int, str], str]

TIERS = ("sort", "-k", "severity=critical,high,medium,low")
TWO_KEYS = (*TIERS, "-k", "latency:num:desc")


@dataclass(frozen=True)
class Workload:
    name: str
    shape: tuple[str, ...]
    rows: int
    job: tuple[str, ...]
    rewrite: Rewrite | None = None
    compressed: bool = False
    # A shell command that reorders the lines after the first: it reads $IN, and $T is tiersort.
    reorder: str | None = None

    def scaled(self, share: float) -> "Workload":
        return replace(self, rows=int(self.rows * share))


@contextmanager
def generated(binary: Path, path: Path, arguments: list[str]) -> Iterator[Path]:
    try:
        with path.open("wb") as out:
            subprocess.run([binary, "generate", *arguments], stdout=out, check=True)
        yield path
    finally:
        path.unlink(missing_ok=True)


@contextmanager
def prepared(workload: Workload, binary: Path, path: Path) -> Iterator[Path]:
    """The workload's input, on disk and in the page cache. It is deleted afterwards."""
    with generated(binary, path, [*workload.shape, "--rows", str(workload.rows)]):
        draft = path.with_suffix(".draft")
        if rewrite := workload.rewrite:
            with path.rename(draft).open() as lines, path.open("w", newline="") as out:
                out.writelines(rewrite(index, line[:-1]) for index, line in enumerate(lines))
        if workload.reorder:
            script = f"{workload.reorder} > {path.name}"
            environment = os.environ | {"T": str(binary), "IN": path.rename(draft).name}
            subprocess.run(["bash", "-c", script], cwd=path.parent, env=environment, check=True)
        if workload.compressed:
            with path.rename(draft).open("rb") as plain, gzip.open(path, "wb", compresslevel=4) as packed:
                shutil.copyfileobj(plain, packed)
        draft.unlink(missing_ok=True)
        # Writing it back would otherwise compete with the race.
        os.sync()
        yield path


def as_json(index: int, line: str) -> str:
    if index == 0:
        return ""
    number, host, severity, latency, message = line.split(",", 4)
    row = {
        "id": int(number),
        "host": host,
        "severity": severity,
        "latency": int(latency),
        "message": message.strip('"'),
    }
    return json.dumps(row, separators=(",", ":")) + "\n"


def with_date(index: int, line: str) -> str:
    instant = time.gmtime(1_500_000_000 + index * 2_654_435_761 % 300_000_007)
    return f"{line},{time.strftime('%Y-%m-%dT%H:%M:%SZ', instant) if index else 'seen'}\n"


INVITE = Workload("invite", ("invite",), 25_000_000, ("invite",))
CLASS = Workload("class", ("class",), 10_000_000, ("class",))
CLASS_TIES = Workload("class-ties", ("class", "--variant", "ties"), 10_000_000, ("class",))
CLASS_DEEP = Workload("class-deep", ("class", "--variant", "deep"), 2_000_000, ("class",))
TABLE_TIERS = Workload("tiers", ("table",), 10_000_000, TIERS)
TABLE_TWO_KEYS = Workload("two-keys", ("table",), 10_000_000, TWO_KEYS)
MAIN = [INVITE, CLASS, CLASS_TIES, CLASS_DEEP, TABLE_TIERS, TABLE_TWO_KEYS]
FURTHER = [
    Workload("jsonl", ("table",), 4_000_000, TIERS, as_json),
    Workload("date", ("table",), 4_000_000, ("sort", "-k", "seen:date"), with_date),
    Workload("gzip", ("table",), 4_000_000, TIERS, compressed=True),
]


def body(change: Callable[[str], str]) -> Rewrite:
    return lambda index, line: (change(line) if index else line) + "\n"


def cell(column: int, change: Callable[[str], str]) -> Rewrite:
    def in_line(line: str) -> str:
        cells = line.split(",", 4)
        cells[column] = change(cells[column])
        return ",".join(cells)

    return body(in_line)


def crlf(_: int, line: str) -> str:
    return line + "\r\n"


def quote_all(_: int, line: str) -> str:
    return ",".join('"' + text.strip('"') + '"' for text in line.split(",", 4)) + "\n"


def widen(index: int, line: str) -> str:
    return line + "".join(f",c{column}" if index == 0 else f",{column}" for column in range(95)) + "\n"


def deepen(line: str) -> str:
    name, levels = line.removesuffix(" class").split(":")
    return f"{name}:{''.join(' ' + level for level in (levels.split() * 4)[:100])} class"


def hyphenate(line: str) -> str:
    name, levels = line.split(": ")
    return f"{name}: {levels.replace(' ', '-')}"


def hard_cases(tier_file: Path) -> list[tuple[Workload, Workload]]:
    """Each awkward input, with the workload that it is nearest to. Writes `tier_file`."""
    tiers = [f"scaffold_{number}" for number in range(100_000)]
    tier_file.write_text("\n".join(tiers))
    draw = random.Random(1)
    in_order = f'"$T" {" ".join(TWO_KEYS)} "$IN"'
    reversed_order = f'{{ head -n1 "$IN"; {in_order} | tail -n +2 | tac; }}'
    url = "https://www.example.org/a/long/path/that/every/one/of/these/addresses/shares/"

    def case(name: str, near: Workload, rewrite: Rewrite | None, share: float = 1) -> tuple[Workload, Workload]:
        return replace(near, name=name, rewrite=rewrite).scaled(share), near

    many_tiers, _ = case("100,000 tiers", TABLE_TWO_KEYS, cell(2, lambda _: draw.choice(tiers)))
    urls, _ = case("URLs with a long shared prefix", TABLE_TWO_KEYS, cell(1, lambda host: url + host), 0.4)
    return [
        case("CRLF guests", INVITE, crlf),
        case("capitalised titles", INVITE, body(str.title)),
        case("CRLF classes", CLASS, crlf),
        case("hyphenated classes", CLASS, body(hyphenate)),
        case("60-letter shared name prefix", CLASS, body(lambda line: "x" * 60 + line), 0.5),
        case("100 levels", CLASS_DEEP, body(deepen), 0.3),
        case("CRLF table", TABLE_TIERS, crlf),
        case("every cell quoted", TABLE_TIERS, quote_all),
        case(
            "a line break in every record",
            TABLE_TIERS,
            cell(4, lambda text: '"' + text.strip('"').replace(" ", "\n") + '"'),
        ),
        case("100 columns", TABLE_TIERS, widen, 0.15),
        (replace(TABLE_TWO_KEYS, name="already in order", reorder=in_order), TABLE_TWO_KEYS),
        (replace(TABLE_TWO_KEYS, name="in reverse order", reorder=reversed_order), TABLE_TWO_KEYS),
        case("all keys equal", TABLE_TWO_KEYS, body(lambda line: "{0},{1},low,7,{4}".format(*line.split(",", 4)))),
        case("every cell quoted, two keys", TABLE_TWO_KEYS, quote_all),
        # So many tiers are sorted rather than partitioned, so either workload could be the nearest.
        (replace(many_tiers, job=("sort", "-k", f"severity=@{tier_file}")), TABLE_TWO_KEYS),
        (replace(many_tiers, job=("sort", "-k", f"severity=@{tier_file}")), TABLE_TIERS),
        (replace(urls, job=("sort", "-k", "host")), TABLE_TWO_KEYS),
    ]
