"""The races. Each prints Markdown tables."""

import shlex
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path

import peers
import results
from cases import Case
from cliffs import Search
from inputs import Inputs, Piped
from measure import SAME_BYTES, Entrant, RaceError, Result, race
from results import CAT, EARLIER, OURS, Outcome, header, row, timed
from workloads import HEADINGS, WORKLOADS, Workload

WRONG_USAGE = 2


def ratio(slower: Result, faster: Result) -> str:
    return f"{slower.seconds / faster.seconds:.1f}"


@dataclass
class Suites:
    inputs: Inputs
    # The workloads that were asked for, by set.
    chosen: dict[str, list[Workload]]
    chosen_cliffs: list[Case]
    # The program of by_library.rs.
    library: Path
    scratch: Path
    rounds: int
    # Another build of tiersort, which has to write the same bytes.
    earlier: Path | None
    with_peers: bool
    results_path: Path
    chart_path: Path

    def command(self, workload: Workload, *flags: str) -> list[str]:
        return [str(self.inputs.binary), *self.words(workload), *flags]

    def words(self, workload: Workload) -> list[str]:
        set_path = str(self.inputs.get(workload.set_file)) if workload.set_file else "SET"
        return [set_path if word == "SET" else word for word in shlex.split(workload.job)]

    def ours(self, name: str, workload: Workload, path: Path, *flags: str) -> Entrant:
        return Entrant(name, self.command(workload, *flags, *[str(path)] * workload.copies))

    def piped(self, name: str, workload: Workload, path: Path, *flags: str) -> Entrant:
        return Entrant(name, self.command(workload, *flags), piped=path)

    def peer_check(self, peer: str, workload: Workload) -> str:
        """What a peer's output has to share with ours."""
        if workload.essence:
            return f'< "$1" {workload.essence} | cksum'
        if not workload.job.startswith("sort") or (peer == peers.EXACT and workload.name != "latin-1"):
            return SAME_BYTES
        # This allows ties in any order, and records that are rewritten. It prints their number.
        keys = workload.job.removeprefix("sort").removesuffix("--compress gzip")
        # From Latin-1, a peer may write UTF-8.
        keys = keys.replace("latin1", '$(iconv -f utf-8 -t utf-8 "$1" > /dev/null 2>&1 && echo utf-8 || echo latin1)')
        return f'{shlex.quote(str(self.inputs.binary))} check {keys} --stats "$1" 2>&1 | cut -d, -f1'

    def earlier_build(self, ours: Entrant, workload: Workload) -> list[Entrant]:
        """Nothing if the job is newer than that build, which then refuses it even for an empty input."""
        if not self.earlier:
            return []
        job = shlex.split(workload.job)
        # A build that lacks --encoding reads Latin-1 without it.
        for words in (job, shlex.split(workload.job.removesuffix(" --encoding latin1"))):
            trial = subprocess.run(
                [self.earlier, *words, "/dev/null"], cwd=self.scratch, capture_output=True, check=False
            )
            if trial.returncode != WRONG_USAGE:
                return [Entrant(EARLIER, [str(self.earlier), *words, *ours.command[1 + len(job) :]])]
        return []

    def against(self, names: list[str], workload: Workload, *flags: str, memory: str = "") -> dict[str, Result]:
        """Races tiersort against cat, the earlier build, and those of these peers that can do the job."""
        (path,) = self.ready(workload)
        others = []
        for name in names:
            if command := peers.command(name, workload.name, path):
                checks = (self.peer_check(name, workload),)
                others.append(Entrant(name, command + ([memory] if memory else []), checks=checks, is_peer=True))
        all_checks = {SAME_BYTES, *(check for peer in others for check in peer.checks)}
        ours = replace(self.ours(OURS, workload, path, *flags), checks=tuple(all_checks))
        cat = Entrant(CAT, ["cat", *[str(path)] * workload.copies], checks=())
        return self.race(cat, ours, *self.earlier_build(ours, workload), *others)

    def ready(self, *workloads: Workload) -> list[Path]:
        sets = [workload.set_file for workload in workloads if workload.set_file]
        return self.inputs.ready(*(workload.input for workload in workloads), *sets)[: len(workloads)]

    def race(self, *entrants: Entrant) -> dict[str, Result]:
        return race(list(entrants), self.scratch, self.rounds)

    def generate(self) -> None:
        """No race: writes the inputs into --inputs, and prints tiersort's command for each workload."""
        for workloads in self.chosen.values():
            for workload in workloads:
                path = shlex.quote(str(self.inputs.get(workload.input)))
                job = shlex.join(self.words(workload))
                print(f"tiersort {job}{f' {path}' * workload.copies}  # {workload.name}", flush=True)

    def peers(self) -> None:
        """Against the fastest of Polars, ClickHouse, DuckDB, xan and GNU's tools, and against an earlier build."""
        if self.with_peers:
            # A peer's first start reads hundreds of megabytes of code from the disk.
            subprocess.run(["python", "-c", f"import {', '.join(peers.LIBRARIES.values())}"], check=True)
        results.print_header(with_earlier=self.earlier is not None)
        failed = []
        for name, workloads in self.chosen.items():
            for workload in workloads:
                names = peers.in_turn(workload.name) if self.with_peers and name in HEADINGS else []
                try:
                    times = self.against(names, workload)
                except RaceError as error:
                    print(f"{workload.name}: {error}", file=sys.stderr)
                    failed.append(workload.name)
                    continue
                size = self.inputs.get(workload.input).stat().st_size * workload.copies
                outcome = Outcome(workload.name, size / 1e6, times)
                outcome.save(self.results_path)
                outcome.print()
        if failed:
            raise RaceError(f"these failed: {','.join(failed)}")

    def report(self) -> None:
        """No race: prints the manual's table from --results, and draws --chart."""
        results.report(self.results_path, self.chart_path)

    def budget(self) -> None:
        """In 256 MiB, against DuckDB at the same limit."""
        header("workload", "tiersort -m 256MiB", "DuckDB, 256 MiB", "times faster")
        for name in ["invite", "class", "two-keys"]:
            times = self.against(["DuckDB"], WORKLOADS[name], "-m", "256MiB", memory="256MiB")
            ours, duckdb = times[OURS], times["DuckDB"]
            row(name, timed(ours), timed(duckdb), f"**{ratio(duckdb, ours)}**")

    def scale(self) -> None:
        """1 GB and 10 GB in 64 MiB. Needs 30 GB of disk."""
        small_gb = self.inputs.scale
        header("task, -m 64MiB", f"{small_gb:g} GB", f"{10 * small_gb:g} GB", "times as long", "cat, times as long")
        for task in ["invite", "class"]:
            workload = WORKLOADS[task]
            times = []
            for size, rounds in [(int(small_gb * 1e9), self.rounds), (int(small_gb * 1e10), 2)]:
                (path,) = self.inputs.ready(Piped(f"{task}-{size}.txt", f'"$T" generate {task} --size {size}'))
                entrants = [
                    Entrant("cat", ["cat", str(path)], checks=()),
                    # The budgeted runs have to write what a run with no spill does.
                    Entrant("whole", self.command(workload, "-m", "75%", str(path)), once=True),
                    self.ours("file", workload, path, "-m", "64MiB"),
                    self.piped("pipe", workload, path, "-m", "64MiB"),
                ]
                times.append(race(entrants, self.scratch, rounds))
            small, large = times
            for way in ["file", "pipe"]:
                growth = ratio(large[way], small[way]), ratio(large["cat"], small["cat"])
                row(f"{task}, {way}", timed(small[way]), timed(large[way]), *growth)

    def threads(self) -> None:
        """One thread against two."""
        header("workload", "1 thread", "2 threads", "speed-up", "serial share", "cores busy")
        for workload in (workload for workloads in self.chosen.values() for workload in workloads):
            (path,) = self.ready(workload)
            one, two = self.race(
                self.ours("one", workload, path, "-j1"), self.ours("two", workload, path, "-j2")
            ).values()
            # Amdahl's law, solved for the share that a second thread did not speed up.
            serial = max(0, 2 * two.seconds / one.seconds - 1)
            row(
                *(workload.name, f"{one.seconds:.2f} s", f"{two.seconds:.2f} s", f"{one.seconds / two.seconds:.2f}"),
                *(f"{serial:.0%}", f"{two.processor_seconds / two.seconds:.2f}"),
            )

    def cliffs(self) -> None:
        """Every command, key type, format, codec and selection on data that is not tuned for, in times cat."""
        Search(self.inputs, self.library, self.scratch, self.rounds).run(self.chosen_cliffs)
