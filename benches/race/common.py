"""Seeded rows of the commonest kinds: numbers, addresses, events, exports and texts. They are drawn as field.py's are."""

import json
import time
from collections.abc import Iterator
from functools import cache
from hashlib import md5
from random import Random

from field import DAY, MARCH_2024, phrases, skewed, words

SITE = "https://www.example.org/catalogue/en-gb/item/"
EXPORT_HEADER = '"id","name","email","joined","balance"\r\n'


def integers(draw: Random, numbers: range) -> Iterator[str]:
    """Nine in ten have nine digits, and the rest are shorter."""
    yield "".join([f"{bits % 1_000_000_000}\n" for bits in memoryview(draw.randbytes(8 * len(numbers))).cast("Q")])


def urls(draw: Random, numbers: range) -> Iterator[str]:
    """They share their first 45 bytes. One in fifty repeats another, which may be anywhere in the file."""
    shelves, slugs = words()[:200], phrases(2, 4, "-")
    for number in numbers:
        item = (draw.randrange(number + 1) if draw.random() < 0.02 else number) * 2_654_435_761 % 4_294_967_291
        query = f"?ref={shelves[item % 7]}" if item % 5 == 0 else ""
        yield f"{SITE}{shelves[item % 199]}/{slugs[item % 19_997]}/{item}{query}\n"


def events(draw: Random, numbers: range) -> Iterator[str]:
    """Small objects with one of 1.5 million UUIDs, and a time in milliseconds since 1970."""
    kinds = draw.choices(["view", "click", "scroll", "search", "purchase"], [50, 25, 15, 8, 2], k=len(numbers))
    for kind in kinds:
        x = md5(b"%d" % int(draw.random() * 1_500_000), usedforsecurity=False).hexdigest()
        uuid = f"{x[:8]}-{x[8:12]}-4{x[13:16]}-a{x[17:20]}-{x[20:]}"
        at = int((MARCH_2024 - draw.random() * 30 * DAY) * 1000)
        rest = f'"type":"{kind}","user":{draw.getrandbits(20)},"value":{draw.random() * 100:.2f}'
        yield f'{{"id":"{uuid}","ts":{at},{rest}}}\n'


def duration(draw: Random) -> str:
    """As Go prints one."""
    micros = draw.lognormvariate(9.5, 2.2)
    if micros < 1e3:
        return f"{micros:.1f}µs"
    if micros < 1e6:
        return f"{micros / 1e3:.3f}ms"
    return f"{micros / 1e6:.3f}s" if micros < 6e7 else f"{int(micros // 6e7)}m{micros % 6e7 / 1e6:.3f}s"


def requests(draw: Random, numbers: range) -> Iterator[str]:
    """Lines of eight pairs, in the order of their times."""
    count = len(numbers)
    for number, level, message, method, path, status in zip(
        numbers,
        draw.choices(["info", "debug", "warn", "error"], [80, 12, 6, 2], k=count),
        draw.choices(['"request done"', '"cache miss"', "served", '"upstream slow, retried"'], [6, 2, 2, 1], k=count),
        draw.choices(["GET", "POST", "PUT"], [80, 15, 5], k=count),
        skewed(draw, phrases(1, 3, "/"), count),
        draw.choices([200, 204, 304, 404, 500], [80, 5, 8, 6, 1], k=count),
        strict=True,
    ):
        stamp = f"{second(MARCH_2024 + number // 50)}.{number % 50 * 20 + draw.getrandbits(4):03}Z"
        rest = f"path=/api/{path} status={status} took={duration(draw)} trace={draw.getrandbits(64):016x}"
        yield f"time={stamp} level={level} msg={message} method={method} {rest}\n"


@cache
def second(since_1970: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(since_1970))


@cache
def us_dates() -> list[str]:
    days = (time.gmtime(MARCH_2024 - back * DAY) for back in range(-300, 4000))
    return [f"{day.tm_mon}/{day.tm_mday}/{day.tm_year}" for day in days]


def customers(draw: Random, numbers: range) -> Iterator[str]:
    """An American spreadsheet's export. Each has one of 3 million addresses, and a fifth are typed with capitals."""
    names = words()
    domains = ["example.com", "example.org", "mail.example.net", "post.example", "example.com"]
    for number, joined in zip(numbers, draw.choices(us_dates(), k=len(numbers)), strict=True):
        person = int(draw.random() * 3_000_000)
        given, family = names[person % 1999], names[person % 19_997]
        email = f"{given}.{family}{person % 97}@{domains[person % 5]}"
        style = draw.random()
        email = email if style < 0.8 else email.title() if style < 0.95 else email.upper()
        balance = f"{'-' if draw.random() < 0.05 else ''}${10 ** (5.5 * draw.random()):,.2f}"
        key = number * 7_368_787 % 99_999_989
        yield f'"{key}","{given.title()} {family.title()}","{email}","{joined}","{balance}"\r\n'


@cache
def escaped_sentences() -> list[str]:
    forms = ["{}. "] * 10 + ["{}.\n\n", "{}.\n", 'It says "{}". ', "{} \u2013 café. "]
    draw = Random(0)
    return [json.dumps(draw.choice(forms).format(phrase.capitalize()))[1:-1] for phrase in phrases(5, 18)]


def documents(draw: Random, numbers: range) -> Iterator[str]:
    """Texts of about 2 KB, with escapes. One in five repeats an earlier one, under another address."""
    for number in numbers:
        own = Random(draw.randrange(number + 1) if draw.random() < 0.2 else number)
        text = "".join(own.choices(escaped_sentences(), k=3 + int(own.expovariate(1 / 21))))
        address = f"https://{draw.choice(words())}.example/{draw.choice(phrases(2, 4, '-'))}"
        yield f'{{"id":{number},"url":"{address}","text":"{text}","score":{draw.random():.4f}}}\n'
