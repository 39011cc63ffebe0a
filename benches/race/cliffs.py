"""Looking for cliffs: jobs that cost many times what copying their input does.

Costs are processor time, which a busy machine changes least. Every way to run a job has to write the same bytes.
"""

import shutil
import sys
from dataclasses import dataclass, replace
from pathlib import Path

from cases import Case
from inputs import Inputs
from measure import Entrant, RaceError, race
from results import header, row

HERE = Path(__file__).parent
WAYS = ["file", "pipe", "library", "Python"]
SMALL_SHARE = 0.005
WORST_COUNT = 10


@dataclass
class Search:
    inputs: Inputs
    library: Path
    scratch: Path
    rounds: int

    def run(self, cases: list[Case]) -> None:
        self.install_module()
        python_start = self.least_cost(self.python())
        sizes = {"large": self.inputs, "small": replace(self.inputs, scale=min(SMALL_SHARE, self.inputs.scale))}
        failed = set()
        for size, inputs in sizes.items():
            header(f"{size}, times cat", "MB", *WAYS)
            worst = []
            for case in cases:
                try:
                    megabytes, times = self.times_cat(case, inputs, python_start)
                except RaceError as error:
                    print(f"{case.name}: {error}", file=sys.stderr)
                    failed.add(case.name)
                    continue
                row(case.name, f"{megabytes:.3g}", *(f"{times[way]:.1f}" for way in WAYS))
                worst.append((times["file"], case.name))
            ranked = (f"{name} {times:.0f}" for times, name in sorted(worst, reverse=True)[:WORST_COUNT])
            print(f"\nThe worst from a file: {', '.join(ranked)}.")
        if failed:
            raise RaceError(f"these failed: {','.join(sorted(failed))}")

    def times_cat(self, case: Case, inputs: Inputs, python_start: float) -> tuple[float, dict[str, float]]:
        """The megabytes of input, and each way's cost. Python's is without its start."""
        path, plain, other = inputs.ready(case.input, case.plain or case.input, case.other or case.input)
        job = case.job.replace("{}", str(other)).split()
        feed = "lines" if case.has_lines else "file"
        entrants = [
            Entrant("file", [str(inputs.binary), *job, str(path)]),
            Entrant("pipe", [str(inputs.binary), *job, "-"], piped=path),
            Entrant("library", [str(self.library), *job, str(path)]),
            Entrant("Python", self.python(feed, *job, str(path))),
        ]
        costs = {way: result.processor_seconds for way, result in race(entrants, self.scratch, self.rounds).items()}
        costs["Python"] -= python_start
        copied = [plain, other] if case.other else [plain]
        cat = self.least_cost(["cat", *map(str, copied)])
        return sum(file.stat().st_size for file in copied) / 1e6, {way: cost / cat for way, cost in costs.items()}

    def least_cost(self, command: list[str]) -> float:
        return race([Entrant("base", command, checks=())], self.scratch, max(5, self.rounds))["base"].processor_seconds

    def install_module(self) -> None:
        """Lays it out as `pip install --target` would."""
        shutil.copytree(HERE.parents[1] / "python", self.scratch / "module")
        (self.scratch / "module" / "bin").mkdir()
        (self.scratch / "module" / "bin" / "tiersort").symlink_to(self.inputs.binary)

    def python(self, *arguments: str) -> list[str]:
        return ["env", f"PYTHONPATH={self.scratch / 'module'}", sys.executable, str(HERE / "by_module.py"), *arguments]
