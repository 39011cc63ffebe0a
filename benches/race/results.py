"""The main race's results: saved a workload at a time, and shown as a table and a chart."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import median

import chart
from measure import Result
from peers import PEERS
from workloads import HEADINGS, SETS

OURS, EARLIER, CAT = "tiersort", "earlier", "cat"


def header(*cells: str) -> None:
    print("\n| " + " | ".join(cells) + " |\n" + "|---" * len(cells) + "|", flush=True)


def row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def timed(result: Result) -> str:
    if result.was_stopped:
        return f"over {result.seconds:.1f} s"
    return f"{result.seconds:.3f} s, {result.peak_mib:.0f} MiB"


@dataclass(frozen=True)
class Outcome:
    workload: str
    megabytes: float
    # By entrant.
    results: dict[str, Result]

    def save(self, path: Path) -> None:
        with path.open("a") as file:
            print(json.dumps(asdict(self)), file=file)

    def lead(self) -> chart.Lead | None:
        raced = [(self.results[peer].seconds, peer) for peer in PEERS if peer in self.results]
        if not raced:
            return None
        seconds, peer = min(raced)
        return chart.Lead(self.workload, self.results[OURS].seconds, peer, seconds)

    def print(self) -> None:
        ours, earlier, lead = self.results[OURS], self.results.get(EARLIER), self.lead()
        times_cat = ours.seconds / self.results[CAT].seconds
        row(
            *(self.workload, f"{self.megabytes:.0f}", timed(ours), f"{times_cat:.2g}"),
            *((lead.peer, timed(self.results[lead.peer]), f"**{lead.times:.1f}**") if lead else ("", "", "")),
            *([f"{earlier.seconds / ours.seconds:.2f}"] if earlier else []),
        )


def print_header(with_earlier: bool) -> None:
    cells = ["workload", "MB", "tiersort", "times cat", "fastest peer", "its time", "times as fast"]
    header(*cells, *(["times as fast as the earlier build"] if with_earlier else []))


def load(path: Path) -> dict[str, Outcome]:
    """Of a workload that was raced again, the last outcome counts."""
    outcomes = {}
    for saved in map(json.loads, path.read_text().splitlines()):
        results = {name: Result(**result) for name, result in saved.pop("results").items()}
        outcomes[saved["workload"]] = Outcome(**saved, results=results)
    return outcomes


def report(path: Path, chart_path: Path) -> None:
    """Prints the table of docs/performance.md, and draws its chart."""
    outcomes = load(path)
    leads: dict[str, list[chart.Lead]] = {}
    print_header(with_earlier=False)
    for name, heading in HEADINGS.items():
        for outcome in (outcomes[workload.name] for workload in SETS[name] if workload.name in outcomes):
            results = {entrant: result for entrant, result in outcome.results.items() if entrant != EARLIER}
            Outcome(outcome.workload, outcome.megabytes, results).print()
            if lead := outcome.lead():
                leads.setdefault(heading, []).append(lead)
    if not leads:
        return
    print()
    every = [lead for some in leads.values() for lead in some]
    for heading, some in [*leads.items(), ("All", every)]:
        times = [lead.times for lead in some]
        print(f"{heading}: {min(times):.1f} to {max(times):.1f} times as fast, and {median(times):.1f} at the median.")
    chart_path.write_text(chart.draw(leads))
