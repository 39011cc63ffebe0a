"""The ways to make an input, and the folder that holds inputs while they are needed."""

import os
import subprocess
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from random import Random

BLOCK_ROWS = 20_000

# Rewrites a line, given its index. Line 0 is the count or the header.
Rewrite = Callable[[int, str], str]


@dataclass(frozen=True)
class Generated:
    """Made by `tiersort generate`."""

    name: str
    shape: tuple[str, ...]
    rows: int
    rewrite: Rewrite | None = None

    def write(self, path: Path, inputs: "Inputs") -> None:
        command = [str(inputs.binary), "generate", *self.shape, "--rows", str(int(self.rows * inputs.scale))]
        with path.open("w", newline="") as out:
            if not self.rewrite:
                subprocess.run(command, stdout=out, check=True)
                return
            with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
                out.writelines(self.rewrite(index, line[:-1]) for index, line in enumerate(process.stdout or []))
            if process.returncode:
                raise subprocess.CalledProcessError(process.returncode, command)


@dataclass(frozen=True)
class Drawn:
    """Made by a function of field.py. Each block has its own seed, so the bytes do not depend on the cores."""

    name: str
    make: Callable[[Random, range], Iterator[str]]
    rows: int
    header: str = ""
    encoding: str = "utf-8"

    def block(self, numbers: range) -> bytes:
        return "".join(self.make(Random(numbers.start), numbers)).encode(self.encoding)

    def write(self, path: Path, inputs: "Inputs") -> None:
        numbers = range(int(self.rows * inputs.scale))
        with ProcessPoolExecutor() as pool, path.open("wb") as out:
            out.write(self.header.encode())
            out.writelines(pool.map(self.block, (numbers[at : at + BLOCK_ROWS] for at in numbers[::BLOCK_ROWS])))


@dataclass(frozen=True)
class Piped:
    """What a shell command prints. $IN is the source, $T is tiersort and $SCALE is the scale."""

    name: str
    script: str
    source: "Input | None" = None

    def write(self, path: Path, inputs: "Inputs") -> None:
        environment = os.environ | {"T": str(inputs.binary), "SCALE": str(inputs.scale)}
        if self.source:
            environment["IN"] = str(inputs.get(self.source))
        with path.open("wb") as out:
            subprocess.run(["bash", "-c", self.script], stdout=out, env=environment, check=True)


Input = Generated | Drawn | Piped


@dataclass(frozen=True)
class Inputs:
    folder: Path
    binary: Path
    scale: float
    # Whether the folder is the user's, and outlives the race.
    keep: bool

    def get(self, wanted: Input) -> Path:
        path = self.folder / f"{self.scale:g}x-{wanted.name}"
        if not path.exists():
            draft = path.with_name(path.name + ".draft")
            wanted.write(draft, self)
            draft.rename(path)
        return path

    def ready(self, *wanted: Input) -> list[Path]:
        """Puts these inputs on disk and in the page cache. Earlier ones are deleted, unless they are kept."""
        paths = [self.get(one) for one in wanted]
        if not self.keep:
            for path in set(self.folder.iterdir()) - set(paths):
                path.unlink()
        # Writing them back would otherwise compete with the race.
        for path in paths:
            with path.open("rb") as file:
                os.fsync(file.fileno())
        subprocess.run(["cat", *paths], stdout=subprocess.DEVNULL, check=True)
        return paths
