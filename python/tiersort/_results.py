"""What a run gives back: its counts, its warnings, or an error."""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import TypedDict


class Tier(TypedDict):
    label: str
    count: int


class Report(SimpleNamespace):
    """The fields of `--stats`. `tiers` is empty unless the first key lists some."""

    records: int
    rejected: int
    dropped: int
    written: int
    bytes_in: int
    bytes_out: int
    spilled_bytes: int
    seconds: float
    tiers: list[Tier]
    notes: list[str]
    warnings: list[str]


class Message(Exception):
    def __init__(
        self,
        message: str,
        *,
        level: str = "error",
        kind: str = "system",
        help: Sequence[str] = (),
        file: str | None = None,
        line: int | None = None,
    ) -> None:
        super().__init__(message)
        self.message = message
        self.level = level
        self.kind = kind
        self.help = list(help)
        self.file = file
        self.line = line

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line) if part is not None)
        return "\n  ".join([f"{place}: {self.message}" if place else self.message, *self.help])


class Error(Message):
    """A failed run. `kind` is usage, bad-input, out-of-order or system, or one that `allow` takes."""

    __module__ = "tiersort"


class Warning(Message, UserWarning):
    """A warning or a note, as `level` says. `kind` is what `allow` takes."""

    __module__ = "tiersort"
