"""Seeded values and records that no fast path was written for. They are drawn as field.py's are."""

import ipaddress
import json
import time
from collections.abc import Callable, Iterator
from functools import cache
from random import Random

from field import instant, phrases, words

REGIONS = ["north", "north-east", "east", "south-east", "south", "south-west", "west", "north-west", "abroad"]
ORDER_COLUMNS = ["id", "placed", "region", "customer", "amount", "note"]


@cache
def names(first_letter: str) -> list[str]:
    """In the alphabet that starts at `first_letter`."""
    letters = {ord("a") + at: ord(first_letter) + at for at in range(26)}
    return [word.translate(letters).title() for word in words()]


def name(first_letter: str) -> Callable[[Random], str]:
    return lambda draw: " ".join(draw.choices(names(first_letter), k=2))


def date(pattern: str) -> Callable[[Random], str]:
    return lambda draw: instant(draw, pattern, 3000)


def some(draw: Random, count: int) -> int:
    return int(draw.random() * count)


VALUES: dict[str, Callable[[Random], str]] = {
    "paths": lambda draw: f"/srv/data/{draw.choice(words()[:20])}/{draw.choice(words())}/IMG_{some(draw, 9999)}.jpg",
    "cyrillic": name("\N{CYRILLIC SMALL LETTER A}"),
    "greek": name("\N{GREEK SMALL LETTER ALPHA}"),
    "chinese": lambda draw: "".join(chr(0x4E00 + some(draw, 3000)) for _ in range(3)),
    "floats": lambda draw: repr(draw.gauss(0, 1)),
    "exponents": lambda draw: f"{10 ** (-12 * draw.random()):.4e}",
    "long-ids": lambda draw: str(draw.getrandbits(63)),
    "gaps": lambda draw: draw.choice(["", "NA", str(some(draw, 500) - 250)]),
    "percents": lambda draw: f"{draw.random() * 100:.1f}%",
    "crowns": lambda draw: f"{draw.gauss(0, 5000):.2f} SEK",
    "mail-dates": date("%a, %d %b %Y %H:%M:%S +0200"),
    "worded-dates": date("%B %-d, %Y"),
    "twelve-hours": date("%-m/%-d/%Y %-I:%M %p"),
    # No change of the clocks skips or repeats this hour.
    "local-times": date("%Y-%m-%d 15:%M:%S"),
    "packed-dates": date("%d%b%Y:%H%M"),
    "unix-fractions": lambda draw: f"{1.7e9 + draw.random() * 1e7:.6f}",
    "sizes": lambda draw: f"{draw.random() * 999:.1f}{draw.choice(['K', 'M', ' GiB', ' kB'])}",
    "clock-spans": lambda draw: f"{some(draw, 30)}:{some(draw, 60):02}:{some(draw, 60):02}",
    "iso-spans": lambda draw: f"PT{some(draw, 30)}H{some(draw, 60)}M{some(draw, 60)}S",
    "ipv4": lambda draw: ".".join(map(str, draw.randbytes(4))),
    "ipv6": lambda draw: str(ipaddress.IPv6Address(0x2001_0DB8 << 96 | draw.getrandbits(8) << 80 | some(draw, 2**40))),
    "versions": lambda draw: f"v{some(draw, 9)}.{some(draw, 40)}.{some(draw, 99)}{draw.choice(['', '', '-rc.2'])}",
    "grades": lambda draw: "-".join(draw.choices(["high", "mid", "low"], k=1 + some(draw, 4))),
}


def values(kind: str, draw: Random, numbers: range) -> Iterator[str]:
    """A narrow table, where the key is most of the work."""
    for number in numbers:
        yield f"{number}\t{VALUES[kind](draw)}\t{draw.choice(phrases(2, 4))}\n"


def order(draw: Random, number: int) -> list[str]:
    placed = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(1_700_000_000 + some(draw, 30_000_000)))
    amount = f"{draw.lognormvariate(4, 1.5):.2f}"
    return [str(number), placed, draw.choice(REGIONS), draw.choice(names("a")), amount, draw.choice(phrases(2, 4))]


def json_order(cells: list[str]) -> str:
    """As Python writes it: with spaces, and with an escape for each accent."""
    number, placed, region, customer, amount, note = cells
    buyer = {"name": customer + "é", "regions": [region]}
    return json.dumps({"id": int(number), "placed": placed, "buyer": buyer, "note": note, "amount": float(amount)})


# How each format writes an order.
FORMATS: dict[str, Callable[[list[str]], str]] = {
    "csv": ",".join,
    "padded": lambda cells: " | ".join(cell.ljust(12) for cell in cells),
    "escaped": lambda cells: ",".join(cells[:5]) + ',"' + cells[5].replace(" ", '\\" ') + '"',
    "inches": lambda cells: "\t".join(cells) + ' 12"',
    "words": lambda cells: " ".join(cell.rjust(11) for cell in cells),
    "jsonl": json_order,
    "syslog": lambda cells: f"Nov 1{cells[1][9]} {cells[1][11:19]} {cells[2]} shop[{cells[0]}]: {cells[5]}",
    "traces": lambda cells: "[{1}] ERROR {5}\nTraceback:\n  File {2}.py, line {0}\nKeyError: {3}".format(*cells),
    "fasta": lambda cells: f">{cells[3]}_{cells[0]}\n{'GATTACA' * 5}\n{'ACGT' * len(cells[3])}",
}


def orders(form: str, draw: Random, numbers: range) -> Iterator[str]:
    for number in numbers:
        yield FORMATS[form](order(draw, number)) + "\n"
