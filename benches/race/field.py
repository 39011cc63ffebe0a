"""Seeded rows in the shapes that people bring. Each function yields the rows numbered `numbers`, in no order."""

import json
import string
import time
from collections.abc import Iterator
from functools import cache
from itertools import accumulate
from random import Random
from typing import TypeVar

from facts import CHROMOSOMES, LEVELS, PRIORITIES

T = TypeVar("T")

# Each chromosome's length, in tens of millions of bases.
LENGTHS = [25, 24, 20, 19, 18, 17, 16, 15, 14, 13, 14, 13, 11, 11, 10, 9, 8, 8, 6, 6, 5, 5, 16, 6]
MARCH_2024 = 1_709_251_200
DAY = 86_400


def skewed(draw: Random, values: list[T], count: int) -> list[T]:
    """The first values are the commonest, by Zipf's law."""
    return draw.choices(values, cum_weights=zipf(len(values)), k=count)


@cache
def zipf(count: int) -> list[float]:
    return list(accumulate(1 / rank for rank in range(10, count + 10)))


@cache
def words(accented: str = "") -> list[str]:
    """Made-up words. Given `accented` letters, each word has one of them."""
    draw = Random(accented)
    onsets = [*"bcdfghjklmnprstvwz", "ch", "st", "br", "tr", "sch", ""]
    syllables = [onset + vowel + coda for onset in onsets for vowel in "aeiou" for coda in ["", "", "n", "r", "l"]]
    made = []
    for _ in range(20_000):
        word = "".join(draw.choices(syllables, k=draw.choice([2, 2, 2, 3])))
        if accented:
            at = draw.randrange(len(word))
            word = word[:at] + draw.choice(accented) + word[at + 1 :]
        made.append(word)
    return made


@cache
def phrases(fewest: int, most: int, between: str = " ") -> list[str]:
    draw = Random(most)
    return [between.join(skewed(draw, words(), draw.randint(fewest, most))) for _ in range(20_000)]


def instant(draw: Random, pattern: str, days: int) -> str:
    return time.strftime(pattern, time.gmtime(MARCH_2024 - int(draw.random() * days * DAY)))


def lines(draw: Random, numbers: range) -> Iterator[str]:
    """The Sort Benchmark's text records: a key of ten printable characters, a number and a filler."""
    keys = "".join(draw.choices(string.printable[:95], k=10 * len(numbers)))
    for at, number in enumerate(numbers):
        yield f"{keys[10 * at : 10 * at + 10]}  {number:032X}  {draw.getrandbits(212):053X}\n"


def java_log(draw: Random, numbers: range) -> Iterator[str]:
    count = len(numbers)
    threads = [f"{pool}-{n}" for n in range(1, 40) for pool in ["http-nio-8080-exec", "pool-2-thread", "scheduler"]]
    loggers = [f"org.example.{phrases(1, 2, '.')[n]}.{words()[n].title()}Service" for n in range(400)]
    for level, thread, logger, message in zip(
        draw.choices(LEVELS, [1, 4, 15, 80], k=count),
        skewed(draw, threads, count),
        skewed(draw, loggers, count),
        skewed(draw, phrases(4, 20), count),
        strict=True,
    ):
        stamp = f"{instant(draw, '%Y-%m-%d %H:%M:%S', 460)},{int(draw.random() * 1000):03}"
        yield f"{stamp} {level:5} [{thread}] {logger}: {message} (request {draw.getrandbits(32):08x})\n"


def access_log(draw: Random, numbers: range) -> Iterator[str]:
    """Two requests in three are for one of millions of items, so most paths occur once."""
    count = len(numbers)
    systems = ["Windows NT 10.0; Win64; x64", "Macintosh; Intel Mac OS X 10_15_7", "X11; Linux x86_64"]
    engine = "AppleWebKit/537.36 (KHTML, like Gecko)"
    agents = [f"Mozilla/5.0 ({os}) {engine} Chrome/{n}.0.0.0 Safari/537.36" for n in range(110, 123) for os in systems]
    paths = phrases(1, 4, "/")
    for method, path, status, referrer, agent in zip(
        draw.choices(["GET", "POST", "HEAD"], [88, 10, 2], k=count),
        skewed(draw, paths, count),
        draw.choices([200, 304, 301, 404, 500], [82, 8, 3, 6, 1], k=count),
        skewed(draw, ["-"] * 30 + [f"https://www.example.org/{path}" for path in paths[:200]], count),
        skewed(draw, ["curl/8.5.0", "python-requests/2.31.0", *agents], count),
        strict=True,
    ):
        a, b, c, d = draw.randbytes(4)
        stamp = instant(draw, "%d/%b/%Y:%H:%M:%S +0100", 45)
        size = "-" if status == 304 else int(2 ** (6 + 12 * draw.random()))
        target = f"/api/v1/items/{draw.randrange(6_000_000)}" if draw.random() < 2 / 3 else f"/{path}"
        yield f'{a}.{b}.{c}.{d} - - [{stamp}] "{method} {target} HTTP/1.1" {status} {size} "{referrer}" "{agent}"\n'


def database_line(stamp: str, component: str, number: int, rest: dict[str, object]) -> str:
    """The server pads the first fields with spaces, so that they stand in columns."""
    columns = ['"s":"I",'.ljust(10), f'"c":"{component}",'.ljust(16), f'"id":{number},'.ljust(14)]
    return f'{{"t":{{"$date":"{stamp}"}},{"".join(columns)}{json.dumps(rest, separators=(",", ":"))[1:]}\n'


def database_log(draw: Random, numbers: range) -> Iterator[str]:
    """In the manner of MongoDB. Slow queries have `attr.durationMillis`, and connections do not."""
    for table, field, comment in zip(
        skewed(draw, words()[:50], len(numbers)),
        skewed(draw, words(), len(numbers)),
        skewed(draw, phrases(3, 16), len(numbers)),
        strict=True,
    ):
        session = {"id": {"$uuid": draw.randbytes(16).hex()}}
        remote = f"10.0.{draw.getrandbits(4)}.{draw.getrandbits(8)}:{32768 + draw.getrandbits(14)}"
        stamp = f"{instant(draw, '%Y-%m-%dT%H:%M:%S', 7)}.{draw.randrange(1000):03}+00:00"
        context = f"conn{draw.getrandbits(16)}"
        if draw.random() < 0.15:
            attributes = {"remote": remote, "uuid": session["id"], "connectionCount": draw.getrandbits(9)}
            yield database_line(
                stamp, "NETWORK", 22943, {"ctx": context, "msg": "Connection accepted", "attr": attributes}
            )
        else:
            chosen = [draw.getrandbits(20) for _ in range(draw.randint(1, 12))]
            command = {"find": table, "filter": {field: {"$in": chosen}, "note": {"$ne": f'"{field}"'}}}
            locks = {name: {"acquireCount": {"r": draw.getrandbits(6)}} for name in ["Global", "Database", "Mutex"]}
            query = {
                "type": "command",
                "ns": f"shop.{table}",
                "command": command | {"sort": {"_id": -1}, "comment": comment, "lsid": session, "$db": "shop"},
                "planSummary": f"IXSCAN {{ {field}: 1 }}",
                **{name: draw.getrandbits(14) for name in ["keysExamined", "docsExamined", "nreturned", "reslen"]},
                "cursorExhausted": True,
                "queryHash": f"{draw.getrandbits(32):08X}",
                "locks": locks,
                "storage": {"data": {"bytesRead": draw.getrandbits(24), "timeReadingMicros": draw.getrandbits(16)}},
                "remote": remote,
                "protocol": "op_msg",
                "durationMillis": 100 + int(draw.lognormvariate(5, 1.5)),
            }
            yield database_line(stamp, "COMMAND", 51803, {"ctx": context, "msg": "Slow query", "attr": query})


@cache
def database_lines() -> list[str]:
    return list(database_log(Random(0), range(28_000)))


def repeated_database_log(draw: Random, numbers: range) -> Iterator[str]:
    yield from draw.choices(database_lines(), k=len(numbers))


def places(draw: Random, count: int) -> Iterator[tuple[str, int]]:
    for index in draw.choices(range(len(CHROMOSOMES)), LENGTHS, k=count):
        yield CHROMOSOMES[index], 1 + int(draw.random() * LENGTHS[index] * 1e7)


VCF_HEADER = (
    "##fileformat=VCFv4.2\n"
    + "".join(f"##contig=<ID={name}>\n" for name in CHROMOSOMES)
    + "\t".join(["#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", "FORMAT", *(f"S{n}" for n in range(9))])
    + "\n"
)


def variants(draw: Random, numbers: range) -> Iterator[str]:
    calls = []
    for genotype in draw.choices(["0/0", "0/1", "1/1"], [6, 3, 1], k=2000):
        same, other, quality = draw.randrange(40), draw.randrange(40), draw.randrange(100)
        calls.append(f"{genotype}:{same},{other}:{same + other}:{quality}:0,{quality},{draw.randrange(2000)}")
    changes = [f"{old}\t{new}" for old in "ACGT" for new in "ACGT" if old != new] * 3 + ["CT\tC", "G\tGAA", "TTTA\tT"]
    for chromosome, position in places(draw, len(numbers)):
        name = f"rs{draw.getrandbits(29)}" if draw.random() < 0.7 else "."
        alleles = draw.randint(1, 18)
        info = f"AC={alleles};AF={alleles / 18:.3f};AN=18;DP={draw.getrandbits(9)};FS={draw.random() * 9:.3f}"
        info += f";MQ={40 + draw.random() * 20:.2f};QD={draw.random() * 35:.2f};SOR={draw.random() * 3:.3f}"
        verdict = "PASS" if draw.random() < 0.9 else "LowQual"
        cells = [chromosome, str(position), name, draw.choice(changes), f"{draw.random() * 5000:.2f}", verdict, info]
        yield "\t".join([*cells, "GT:AD:DP:GQ:PL", *draw.choices(calls, k=9)]) + "\n"


def intervals(draw: Random, numbers: range) -> Iterator[str]:
    for chromosome, start in places(draw, len(numbers)):
        yield f"{chromosome}\t{start}\t{start + 50 + draw.getrandbits(10)}\n"


def issues(draw: Random, numbers: range) -> Iterator[str]:
    """An issue tracker's export. Descriptions have paragraphs, commas, quotes and stack traces."""
    sentences = phrases(3, 16)
    forms = ["{}.", "{}, {}.", "{}.\n", "* {}", 'It says ""{}"", then {}.', "\tat org.example.Main.run(Main.java:42)"]
    for number, priority in zip(numbers, draw.choices(PRIORITIES, [3, 7, 60, 25, 5], k=len(numbers)), strict=True):
        summary = draw.choice(sentences).capitalize()
        if draw.random() < 0.2:
            summary = f'"{summary}, {draw.choice(words())}"'
        chosen = draw.choices(forms, [4, 4, 2, 2, 1, 2], k=int(draw.expovariate(1 / 7)))
        text = "\n".join(form.format(*draw.choices(sentences, k=2)) for form in chosen)
        kind, status = draw.choice(["Bug", "Bug", "Task", "Improvement"]), draw.choice(["Open", "Resolved", "Closed"])
        cells = [summary, f"CORE-{number + 1}", str(12_000_000 + number), kind, status, priority]
        if any(mark in text for mark in '",\n'):
            text = f'"{text}"'
        cells += [*skewed(draw, words()[:300], 2), instant(draw, "%d/%b/%y %H:%M", 4000), text]
        yield ",".join(cells) + "\n"


def people(draw: Random, numbers: range) -> Iterator[str]:
    """A European export. Each half of a name has an accent half of the time, so three names in four have one."""
    count = len(numbers)
    pairs = zip(words(), words("áàâäãåçčéèêëíïłñóôöøřšúüýž"), strict=True)
    names = [name.title() for pair in pairs for name in pair]
    for number, family, given in zip(
        numbers, skewed(draw, names, count), skewed(draw, names[:2000], count), strict=True
    ):
        style = draw.random()
        name = f"{family.upper() if style < 0.1 else family} {given}"
        cents = int(10 ** (2 + 6 * draw.random()))
        amount = f"{'-' if draw.random() < 0.1 else ''}{cents // 100:_},{cents % 100:02}".replace("_", ".")
        born = instant(draw, "%d.%m.%Y %H:%M", 30_000)
        yield f"{number + 1};{name.lower() if style > 0.95 else name};{born};{amount}\n"


def western_people(draw: Random, numbers: range) -> Iterator[str]:
    """The same, with letters that Latin-1 has."""
    western = str.maketrans("čłřšžČŁŘŠŽ", "æìîòùÆÌÎÒÙ")
    return (row.translate(western) for row in people(draw, numbers))
