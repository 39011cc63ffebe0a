"""Each command's flags as keywords, for editors and type checkers. Only the command judges a call."""

import datetime
from collections.abc import Sequence
from typing import TypeAlias, TypedDict

from ._arguments import Path

# None, like False, leaves a flag out.
Switch: TypeAlias = bool | None
Number: TypeAlias = int | None
Text: TypeAlias = str | None
Texts: TypeAlias = str | Sequence[str] | None
# A plain number, or text such as "2G", "1k" or "5%".
Amount: TypeAlias = int | str | None
Column: TypeAlias = int | str | None
Time: TypeAlias = datetime.date | float | str | None


class Run(TypedDict, total=False):
    encoding: Text
    skip: Number
    allow: Texts
    memory: Amount
    strict: Switch
    rejects: Path | None
    max_rejects: Amount
    temp_dir: Path | None
    threads: Number
    stats_file: Path | None


class Table(TypedDict, total=False):
    keys: Texts
    extract: Texts
    date_format: Text
    zone: Text
    year: int | str | None
    decimal: Text
    locale: Text
    missing: Texts
    format: Text
    delimiter: Text
    header: Switch
    no_header: Switch
    quote: Text
    escape: Text
    record_start: Text
    zero_terminated: Switch
    header_lines: Number
    comment: Texts
    footer_start: Text


class Order(Table, total=False):
    reverse: Switch


class Choice(TypedDict, total=False):
    since: Time
    until: Time
    only: Texts
    grep: Texts


class Tiers(TypedDict, total=False):
    unique: Switch
    limit_per_tier: Number
    group: Number
    relabel: Text
    with_filename: Switch


class Records(TypedDict, total=False):
    limit: Number
    compress: Text
    compress_level: Number


class Keyed(TypedDict, total=False):
    keyed: Switch
    shard: Number


class Sort(Order, Choice, Tiers, Records, Keyed, Run):
    pass


class Merge(Sort, total=False):
    assume_sorted: Switch


class Dedupe(Table, Choice, Records, Run, total=False):
    keep: Text
    duplicates: Switch
    with_filename: Switch


class Shuffle(Table, Choice, Records, Run, total=False):
    seed: Number
    with_filename: Switch


class Filter(Table, Choice, Records, Run, total=False):
    in_: Path | None
    not_in: Path | None
    with_filename: Switch


class Count(Order, Choice, Records, Run, total=False):
    top: Number


class Split(Order, Choice, Tiers, Records, Run, total=False):
    rows: Amount
    bytes: Amount


class Check(Order, Run, total=False):
    unique: Switch


class Invite(Records, Keyed, Run, total=False):
    name: Column
    title: Column


class Class(Records, Keyed, Run, total=False):
    name: Column
    class_: Column


class Stream(Merge, Dedupe, Filter, Shuffle, Count, Invite, Class):
    pass
