"""Awkward inputs, made from the generator's shapes."""

import random
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from inputs import Generated, Piped, Rewrite
from workloads import TWO_KEYS, WORKLOADS, Workload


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


def break_lines(text: str) -> str:
    return '"' + text.strip('"').replace(" ", "\n") + '"'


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
    in_order = f'"$T" {TWO_KEYS} "$IN"'
    reversed_order = f'head -n1 "$IN"; {in_order} | tail -n +2 | tac'
    url = "https://www.example.org/a/long/path/that/every/one/of/these/addresses/shares/"

    def case(name: str, nearest: str, rewrite: Rewrite, share: float = 1, job: str = "") -> tuple[Workload, Workload]:
        near = WORKLOADS[nearest]
        assert isinstance(near.input, Generated)
        changed = replace(near.input, name=name, rows=int(near.input.rows * share), rewrite=rewrite)
        return Workload(name, changed, job or near.job), near

    def reordered(name: str, script: str) -> tuple[Workload, Workload]:
        near = WORKLOADS["two-keys"]
        return Workload(name, Piped(name, script, near.input), near.job), near

    def many_tiers(nearest: str) -> tuple[Workload, Workload]:
        job = f"sort -k 'severity=@{tier_file}'"
        return case("100,000 tiers", nearest, cell(2, lambda _: draw.choice(tiers)), job=job)

    return [
        case("CRLF guests", "invite", crlf),
        case("capitalised titles", "invite", body(str.title)),
        case("CRLF classes", "class", crlf),
        case("hyphenated classes", "class", body(hyphenate)),
        case("60-letter shared name prefix", "class", body(lambda line: "x" * 60 + line), 0.5),
        case("100 levels", "class-deep", body(deepen), 0.3),
        case("CRLF table", "tiers", crlf),
        case("every cell quoted", "tiers", quote_all),
        case("a line break in every record", "tiers", cell(4, break_lines)),
        case("100 columns", "tiers", widen, 0.15),
        reordered("already in order", in_order),
        reordered("in reverse order", reversed_order),
        case("all keys equal", "two-keys", body(lambda line: "{0},{1},low,7,{4}".format(*line.split(",", 4)))),
        case("a text key of four values", "two-keys", body(str), job="sort -k severity"),
        case("every cell quoted, two keys", "two-keys", quote_all),
        # So many tiers are sorted rather than partitioned, so either workload could be the nearest.
        many_tiers("two-keys"),
        many_tiers("tiers"),
        case("URLs with a long shared prefix", "two-keys", cell(1, lambda host: url + host), 0.4, "sort -k host"),
    ]
