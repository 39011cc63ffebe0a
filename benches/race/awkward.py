"""Rewrites that make the generator's shapes awkward."""

from collections.abc import Callable

from inputs import Rewrite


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
    return f"{name}:{''.join(' ' + level for level in (levels.split() * 100)[:100])} class"


def hyphenate(line: str) -> str:
    name, levels = line.split(": ")
    return f"{name}: {levels.replace(' ', '-')}"


def equalise(line: str) -> str:
    return "{0},{1},low,7,{4}".format(*line.split(",", 4))
