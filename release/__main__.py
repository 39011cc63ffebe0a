"""Makes the wheels, archives and checksums of a release, on Linux. It publishes nothing."""

import argparse
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from dataclasses import dataclass
from pathlib import Path

import notices

ROOT = Path(__file__).resolve().parents[1]
VERSION = tomllib.loads((ROOT / "Cargo.toml").read_text())["package"]["version"]
TOOLS = ROOT / "target" / "release-tools"
COMPLETIONS = {"bash": "tiersort.bash", "zsh": "_tiersort", "fish": "tiersort.fish", "powershell": "tiersort.ps1"}


@dataclass(frozen=True)
class Platform:
    target: str
    # The kinds of Linux on which pip may install the wheel.
    tags: tuple[str, ...] = ()

    @property
    def is_windows(self) -> bool:
        return "windows" in self.target


PLATFORMS = {
    "linux-x86_64": Platform("x86_64-unknown-linux-gnu", ("manylinux2014",)),
    "linux-x86_64-musl": Platform("x86_64-unknown-linux-musl", ("musllinux_1_1",)),
    # A static program needs no C library, so this one serves both kinds.
    "linux-aarch64": Platform("aarch64-unknown-linux-musl", ("manylinux2014", "musllinux_1_1")),
    "windows-x86_64": Platform("x86_64-pc-windows-gnu"),
    "macos-aarch64": Platform("aarch64-apple-darwin"),
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 release", description=__doc__)
    add = parser.add_argument
    add("platforms", nargs="*", metavar="PLATFORM", help=f"any of {', '.join(PLATFORMS)} (default: all)")
    add("--into", type=Path, default=ROOT / "target" / "dist", help="the folder for the files (default: target/dist)")
    add("--profile", default="release", help="cargo's profile; dev is quicker to build, for tests")
    add("--manuals-by", type=Path, metavar="TIERSORT", help="a build of this code that runs here (default: cargo run)")
    arguments = parser.parse_args()
    arguments.platforms = arguments.platforms or list(PLATFORMS)
    if unknown := set(arguments.platforms) - set(PLATFORMS):
        parser.error(f"no such platform: {', '.join(sorted(unknown))}; choose from {', '.join(PLATFORMS)}")
    if any(PLATFORMS[name].is_windows for name in arguments.platforms) and not shutil.which("x86_64-w64-mingw32-gcc"):
        parser.error("the build for Windows needs MinGW; on Debian, install gcc-mingw-w64-x86-64-win32")
    return arguments


def run(*command: str | Path) -> None:
    subprocess.run(command, cwd=ROOT, check=True)


def install_tools(platforms: list[Platform]) -> None:
    run("rustup", "--quiet", "target", "add", *(platform.target for platform in platforms))
    if not (TOOLS / "bin" / "pip").exists():
        run(sys.executable, "-m", "venv", TOOLS)
    run(TOOLS / "bin" / "pip", "install", "--quiet", "--requirement", "release/requirements.txt")
    # maturin finds zig through the first Python on the PATH.
    os.environ["PATH"] = f"{TOOLS / 'bin'}{os.pathsep}{os.environ['PATH']}"


def write_manuals(folder: Path, program: Path | None) -> None:
    """The manual page and the completions, which a build for this machine prints for every platform."""
    command = [str(program.resolve())] if program else ["cargo", "run", "--quiet", "--locked", "--"]

    def printed(*arguments: str) -> bytes:
        return subprocess.check_output([*command, *arguments], cwd=ROOT)

    (folder / "completions").mkdir(parents=True)
    (folder / "tiersort.1").write_bytes(printed("man"))
    for shell, name in COMPLETIONS.items():
        (folder / "completions" / name).write_bytes(printed("completions", shell))


def build_wheel(platform: Platform, profile: str, scratch: Path) -> Path:
    """Returns the folder of the wheel, unpacked."""
    flags = ["--target", platform.target, "--profile", profile, "--strip"]
    if not platform.is_windows:
        flags += ["--zig"]
    if platform.tags:
        flags += ["--auditwheel", "check", "--compatibility", *platform.tags]
    run("maturin", "build", *flags, "--out", scratch)
    [wheel] = scratch.glob("*.whl")
    run("wheel", "unpack", wheel, "--dest", scratch)
    return scratch / f"tiersort-{VERSION}"


def release(name: str, profile: str, manuals: Path, into: Path) -> None:
    platform = PLATFORMS[name]
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        wheel = build_wheel(platform, profile, scratch)

        licences = wheel / f"tiersort-{VERSION}.dist-info" / "licenses"
        licences.mkdir(exist_ok=True)
        (licences / "THIRD-PARTY.txt").write_text(notices.of_linked_code(ROOT, platform.target, TOOLS), "utf-8")
        shutil.copy(notices.of_standard_library(), licences / "THIRD-PARTY-rust.html")
        for own in ROOT.glob("LICENSE*"):
            shutil.copy(own, licences)
        run("wheel", "pack", wheel, "--dest-dir", into)

        # The archive gets the wheel's own program, so a test of one holds for both.
        archive = scratch / f"tiersort-{VERSION}-{name}"
        for part in (wheel / f"tiersort-{VERSION}.data" / "scripts", manuals, licences):
            shutil.copytree(part, archive, dirs_exist_ok=True)
        shutil.copy(ROOT / "README.md", archive)
        shutil.copytree(ROOT / "docs", archive / "docs")
        form = "zip" if platform.is_windows else "gztar"
        shutil.make_archive(str(into / archive.name), form, scratch, archive.name, owner="root", group="root")


def write_checksums(folder: Path) -> None:
    """Of all this version's files in the folder, so that platforms can be made one at a time."""
    lines = []
    for file in sorted(filter(Path.is_file, folder.glob(f"tiersort-{VERSION}-*"))):
        lines.append(f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n")
        print(f"{file.stat().st_size / 1e6:5.1f} MB  {file}")
    (folder / "SHA256SUMS").write_text("".join(lines))


def main() -> None:
    arguments = parse_arguments()
    into = arguments.into.resolve()
    into.mkdir(parents=True, exist_ok=True)
    install_tools([PLATFORMS[name] for name in arguments.platforms])
    with tempfile.TemporaryDirectory() as folder:
        manuals = Path(folder, "manuals")
        write_manuals(manuals, arguments.manuals_by)
        for name in arguments.platforms:
            release(name, arguments.profile, manuals, into)
    write_checksums(into)
    if not any(ROOT.glob("LICENSE*")):
        print("There is no LICENSE file yet, so these files lack the project's own licence.", file=sys.stderr)


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as error:
        sys.exit(f"release: {error.cmd[0]} failed with status {error.returncode}")
