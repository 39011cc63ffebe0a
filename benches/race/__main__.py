"""Races the release binary against other tools: python3 benches/race [SUITE...]

Needs Linux and Python 3.11. Everything that it installs or generates stays under target/race.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from suites import Suites

ROOT = Path(__file__).resolve().parents[2]
HOME = ROOT / "target" / "race"
SUITES = ["peers", "budget", "ways", "cliffs", "small", "scale"]


def install_peers() -> Path:
    python = HOME / "venv" / "bin" / "python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", HOME / "venv"], check=True)
    requirements = Path(__file__).with_name("requirements.txt")
    subprocess.run([python, "-m", "pip", "install", "--quiet", "-r", requirements], check=True)
    return python


def main() -> None:
    described = "\n".join(f"  {name:7} {getattr(Suites, name).__doc__}" for name in SUITES)
    parser = argparse.ArgumentParser(
        description=__doc__, epilog=f"suites:\n{described}", formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("suites", nargs="*", metavar="SUITE", default=SUITES, help="default: all")
    parser.add_argument("--rounds", type=int, default=5, help="the best of this many runs counts (default: 5)")
    parser.add_argument("--chart", type=Path, default=HOME / "race.svg", help="where the peers suite draws its chart")
    parser.add_argument("--only", metavar="WORKLOAD", help="in the peers suite, race this workload alone")
    parser.add_argument("--binary", type=Path, help="race this build instead of making one")
    arguments = parser.parse_args()
    if unknown := set(arguments.suites) - set(SUITES):
        parser.error(f"there is no suite {', '.join(unknown)}")

    if not arguments.binary:
        subprocess.run(["cargo", "build", "--release", "--locked", "--target-dir", "target"], cwd=ROOT, check=True)
    python = install_peers()
    with tempfile.TemporaryDirectory(dir=HOME) as folder:
        # A copy, so that a build in the meantime cannot change what is being measured.
        binary = shutil.copy(arguments.binary or ROOT / "target" / "release" / "tiersort", folder)
        suites = Suites(Path(binary), python, Path(folder), arguments.rounds, arguments.chart, arguments.only)
        for name in arguments.suites:
            getattr(suites, name)()


main()
