"""The races. Each prints one Markdown table."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import chart
import tools
import workloads
from measure import Entrant, Result, race
from workloads import Workload, generated, prepared

PEERS = Path(__file__).with_name("peers.py")


def header(*cells: str) -> None:
    print("\n| " + " | ".join(cells) + " |\n" + "|---" * len(cells) + "|", flush=True)


def row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def timed(result: Result) -> str:
    return f"{result.seconds:.2f} s, {result.peak_mib:.0f} MiB"


def ratio(slower: Result, faster: Result) -> str:
    return f"{slower.seconds / faster.seconds:.1f}"


@dataclass
class Suites:
    binary: Path
    python: Path
    folder: Path
    rounds: int
    chart_path: Path
    only: str | None

    def ours(self, name: str, workload: Workload, path: Path, *flags: str, answer: str = "the same") -> Entrant:
        return Entrant(name, [str(self.binary), *workload.job, *flags, str(path)], answer=answer)

    def piped(self, name: str, workload: Workload, path: Path, *flags: str, answer: str = "the same") -> Entrant:
        return Entrant(name, [str(self.binary), *workload.job, *flags], piped=path, answer=answer)

    def peer(self, name: str, workload: Workload, path: Path, *memory: str) -> Entrant:
        return Entrant(name, [str(self.python), str(PEERS), name.lower(), workload.name, str(path), *memory])

    def race(self, *entrants: Entrant) -> dict[str, Result]:
        return race(list(entrants), self.folder, self.rounds)

    def peers(self) -> None:
        """Against cat, Polars and DuckDB, and awk and xan where they can do the job."""
        header("workload", "MB", "tiersort", "times cat", "Polars", "DuckDB", "times faster", "awk, sort, cut", "xan")
        bars = []
        for workload in (it for it in workloads.MAIN + workloads.FURTHER if self.only in (None, it.name)):
            name = "input.csv.gz" if workload.compressed else "input.csv"
            with prepared(workload, self.binary, self.folder / name) as path:
                scripts = {"awk": tools.AWK.get(workload.name), "xan": tools.XAN.get(workload.name)}
                times = self.race(
                    self.peer("Polars", workload, path),
                    Entrant("cat", ["cat", str(path)], answer=None),
                    self.ours("tiersort", workload, path),
                    self.peer("DuckDB", workload, path),
                    *(
                        Entrant(tool, ["bash", "-o", "pipefail", "-c", script, tool, str(path)], once=True)
                        for tool, script in scripts.items()
                        if script and shutil.which(tool)
                    ),
                )
                ours, rival = times["tiersort"], min(times["Polars"], times["DuckDB"], key=lambda it: it.seconds)
                row(
                    *(workload.name, f"{path.stat().st_size / 1e6:.0f}", timed(ours), ratio(ours, times["cat"])),
                    *(timed(times["Polars"]), timed(times["DuckDB"]), f"**{ratio(rival, ours)}**"),
                    *(f"{times[tool].seconds:.1f} s" if tool in times else "" for tool in scripts),
                )
            bars.append((workload.name, {tool: result.seconds for tool, result in times.items()}))
        if not self.only:
            self.chart_path.write_text(chart.draw(bars[: len(workloads.MAIN)]))

    def budget(self) -> None:
        """In 256 MiB, against DuckDB at the same limit."""
        header("workload", "tiersort -m 256MiB", "DuckDB, 256 MiB", "times faster")
        for workload in [workloads.INVITE, workloads.CLASS, workloads.TABLE_TWO_KEYS]:
            with prepared(workload, self.binary, self.folder / "input.csv") as path:
                duckdb, ours = self.race(
                    self.peer("DuckDB", workload, path, "256MiB"), self.ours("ours", workload, path, "-m", "256MiB")
                ).values()
                row(workload.name, timed(ours), timed(duckdb), f"**{ratio(duckdb, ours)}**")

    def scale(self) -> None:
        """1 GB and 10 GB in 64 MiB. Needs 30 GB of disk."""
        header("task, -m 64MiB", "1 GB", "10 GB", "times as long", "cat, times as long")
        for workload in [workloads.INVITE, workloads.CLASS]:
            times = []
            for size, rounds in [("1GB", self.rounds), ("10GB", 2)]:
                with generated(self.binary, self.folder / "input", [*workload.shape, "--size", size]) as path:
                    entrants = [
                        Entrant("cat", ["cat", str(path)], answer=None),
                        # The budgeted runs have to write what a run with no spill does.
                        Entrant("whole", [str(self.binary), *workload.job, "-m", "75%", str(path)], once=True),
                        self.ours("file", workload, path, "-m", "64MiB"),
                        self.piped("pipe", workload, path, "-m", "64MiB"),
                    ]
                    times.append(race(entrants, self.folder, rounds))
            small, large = times
            for way in ["file", "pipe"]:
                growth = ratio(large[way], small[way]), ratio(large["cat"], small["cat"])
                row(f"{workload.name}, {way}", timed(small[way]), timed(large[way]), *growth)

    def ways(self) -> None:
        """One thread against two, and a pipe against a file."""
        header("workload", "1 thread", "2 threads", "speed-up", "serial share", "pipe", "times the file or cat-to-cat")
        for workload in workloads.MAIN:
            with prepared(workload, self.binary, self.folder / "input") as path:
                one, two, pipe, cats = self.race(
                    self.ours("one", workload, path, "-j1"),
                    self.ours("two", workload, path, "-j2"),
                    self.piped("pipe", workload, path, "-j2"),
                    Entrant("cats", ["cat"], piped=path, answer=None),
                ).values()
            # Amdahl's law, solved for the share that a second thread did not speed up.
            serial = max(0, 2 * two.seconds / one.seconds - 1)
            row(
                *(workload.name, f"{one.seconds:.2f} s", f"{two.seconds:.2f} s", f"{one.seconds / two.seconds:.2f}"),
                *(f"{serial:.0%}", f"{pipe.seconds:.2f} s", f"{pipe.seconds / max(two.seconds, cats.seconds):.2f}"),
            )

    def cliffs(self) -> None:
        """Awkward inputs, per byte, against the nearest workload. Both are 40% of the usual size."""
        header("input", "nearest workload", "times its cost per byte")
        tier_file = self.folder / "tiers.txt"
        for hard, near in workloads.hard_cases(tier_file):
            with (
                prepared(hard.scaled(0.4), self.binary, self.folder / "hard") as hard_path,
                prepared(near.scaled(0.4), self.binary, self.folder / "near") as near_path,
            ):
                hard_time, near_time = self.race(
                    self.ours("hard", hard, hard_path, answer="hard"), self.ours("near", near, near_path)
                ).values()
                sizes = near_path.stat().st_size / hard_path.stat().st_size
            row(hard.name, near.name, f"{hard_time.seconds / near_time.seconds * sizes:.1f}")
        tier_file.unlink()

    def small(self) -> None:
        """The tasks at their own sizes, and a limit."""
        header("job", "time", "peak memory")
        for workload in [workloads.INVITE.scaled(0.008), workloads.CLASS_DEEP.scaled(0.0005)]:
            with prepared(workload, self.binary, self.folder / "input") as path:
                (result,) = self.race(self.ours("ours", workload, path)).values()
            row(
                f"{workload.name}, {workload.rows:,} records",
                f"{result.seconds * 1000:.1f} ms",
                f"{result.peak_mib:.0f} MiB",
            )
        workload = workloads.TABLE_TWO_KEYS
        with prepared(workload, self.binary, self.folder / "input") as path:
            times = self.race(
                self.ours("two-keys, whole", workload, path, answer="whole"),
                self.ours("two-keys, --limit 10", workload, path, "--limit", "10"),
                self.piped("two-keys, whole, from a pipe", workload, path, answer="whole"),
                self.piped("two-keys, --limit 10, from a pipe", workload, path, "--limit", "10"),
            )
        for name, result in times.items():
            row(name, f"{result.seconds * 1000:.0f} ms", f"{result.peak_mib:.0f} MiB")
