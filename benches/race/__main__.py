"""Races the release binary against other tools: python3 benches/race [SUITE...]

Needs Linux and Python 3.11. It installs the peers under target/race, and deletes the inputs that it generates there.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import peers
import results
from cases import CASES
from inputs import Inputs
from measure import RaceError
from suites import Suites
from workloads import SETS, WORKLOADS

ROOT = Path(__file__).resolve().parents[2]
HOME = ROOT / "target" / "race"
RACES = ["peers", "report", "budget", "threads", "cliffs", "scale"]
SUITES = [*RACES, "generate"]


def parse_arguments() -> argparse.Namespace:
    epilog = "suites:\n" + "".join(f"  {name:9} {getattr(Suites, name).__doc__}\n" for name in SUITES)
    epilog += "\nworkloads:\n"
    for name, workloads in SETS.items():
        epilog += f"  {name}\n" + "".join(f"    {workload.name:23} {workload.job}\n" for workload in workloads)
    epilog += "\ncliffs:\n"
    for name, cases in CASES.items():
        epilog += f"  {name}\n" + "".join(f"    {case.name:23} {case.job}\n" for case in cases)
    parser = argparse.ArgumentParser(
        description=__doc__, epilog=epilog, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("suites", nargs="*", metavar="SUITE", default=RACES, help="default: all but generate")
    add("--only", metavar="A,B,...", default=",".join([*SETS, *CASES]), help="workloads, cliffs, or sets of either")
    add("--scale", type=float, default=1, help="multiplies the size of every input (default: 1)")
    add("--rounds", type=int, default=5, help="the best of this many runs counts (default: 5)")
    add("--inputs", type=Path, metavar="DIR", help="keep the inputs in DIR, and use those that are there")
    add("--binary", type=Path, help="race this build instead of making one")
    add("--library", type=Path, help="for cliffs, use this build of by_library.rs instead of making one")
    add("--against", type=Path, metavar="BINARY", help="an earlier build for the peers suite, to write the same bytes")
    add("--no-peers", action="store_true", help="in the peers suite, run only tiersort, cat and --against")
    add("--venv", type=Path, default=HOME / "venv", metavar="DIR", help="where the peers are installed")
    add("--results", type=Path, default=HOME / "results.jsonl", help="where the peers suite appends its results")
    add("--chart", type=Path, default=HOME / "race.svg", help="where the report suite draws its chart")
    arguments = parser.parse_args()
    arguments.only = set(arguments.only.split(","))
    known = {*SETS, *WORKLOADS, *CASES, *(case.name for cases in CASES.values() for case in cases)}
    if unknown := (set(arguments.suites) - set(SUITES)) | (arguments.only - known):
        parser.error(f"there is no suite or workload {', '.join(sorted(unknown))}; --help lists them")
    if arguments.scale < 0.001:
        parser.error("--scale is at least 0.001, since TPC-H cannot be made much smaller")
    if "generate" in arguments.suites and not arguments.inputs:
        parser.error("generate needs --inputs DIR")
    return arguments


def install_peers(venv: Path) -> None:
    """Also puts the environment first on the PATH, for the peers' `python` and for `tpchgen-cli`."""
    if not venv.exists():
        subprocess.run([sys.executable, "-m", "venv", venv], check=True)
    requirements = Path(__file__).with_name("requirements.txt")
    installed = venv / requirements.name
    if not installed.exists() or installed.read_text() != requirements.read_text():
        subprocess.run([venv / "bin" / "python", "-m", "pip", "install", "--quiet", "-r", requirements], check=True)
        shutil.copy(requirements, installed)
    os.environ["PATH"] = f"{venv.resolve() / 'bin'}:{os.environ['PATH']}"


def build(*targets: str) -> None:
    subprocess.run(
        ["cargo", "build", "--release", "--locked", "--target-dir", "target", *targets], cwd=ROOT, check=True
    )


def main() -> None:
    arguments = parse_arguments()
    if arguments.suites == ["report"]:
        results.report(arguments.results, arguments.chart)
        return
    if not arguments.binary:
        build()
    if "cliffs" in arguments.suites and not arguments.library:
        build("--example", "by_library")
    HOME.mkdir(parents=True, exist_ok=True)
    install_peers(arguments.venv)
    if "peers" in arguments.suites and not arguments.no_peers:
        subprocess.run(["cargo", "install", "--quiet", "--locked", "--root", arguments.venv, peers.XAN], check=True)
    chosen = {
        name: [workload for workload in workloads if arguments.only & {name, workload.name}]
        for name, workloads in SETS.items()
    }
    chosen = {name: workloads for name, workloads in chosen.items() if workloads}
    with tempfile.TemporaryDirectory(dir=HOME) as scratch:
        # A copy, so that a build in the meantime cannot change what is being measured.
        binary = Path(
            shutil.copy(arguments.binary or ROOT / "target" / "release" / "tiersort", Path(scratch, "tiersort"))
        )
        folder = (arguments.inputs or Path(scratch, "inputs")).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        inputs = Inputs(folder, binary, arguments.scale, keep=arguments.inputs is not None)
        suites = Suites(
            inputs,
            chosen,
            [case for name, cases in CASES.items() for case in cases if arguments.only & {name, case.name}],
            (arguments.library or ROOT / "target" / "release" / "examples" / "by_library").resolve(),
            Path(scratch),
            arguments.rounds,
            earlier=arguments.against and Path(shutil.copy(arguments.against, Path(scratch, "earlier"))),
            with_peers=not arguments.no_peers,
            results_path=arguments.results,
            chart_path=arguments.chart,
        )
        for name in arguments.suites:
            getattr(suites, name)()


if __name__ == "__main__":
    try:
        main()
    except RaceError as error:
        sys.exit(str(error))
