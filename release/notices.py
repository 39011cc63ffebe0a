"""The notices that the licences of the code in a build ask to be passed on with it."""

import json
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

NOTICE_NAME = re.compile(r"licen[cs]e|copying|copyright|notice", re.IGNORECASE)
# xz has these for its scripts, which are not built, and zstd as an alternative to BSD. A crate that has nothing
# else stops the release.
GPL_TITLE = re.compile(rb"\s*GNU (LESSER )?GENERAL PUBLIC LICENSE")
# What a toolchain links in, by a word of the target's name, and its notice among zig's files.
RUNTIMES = {
    "musl": {"musl": "libc/musl/COPYRIGHT", "LLVM libunwind": "libunwind/LICENSE.TXT"},
    "linux-gnu": {"LLVM libunwind": "libunwind/LICENSE.TXT"},
}
MINGW_NOTICE = Path("/usr/share/doc/mingw-w64-common/copyright")


def of_standard_library() -> Path:
    sysroot = subprocess.check_output(["rustc", "--print", "sysroot"], text=True).strip()
    return Path(sysroot, "share", "doc", "rust", "COPYRIGHT-library.html")


def of_linked_code(root: Path, target: str, tools: Path) -> str:
    """Each distinct text once, below the names of all that it covers."""
    covered = defaultdict(list)
    for name, file in [*crate_notices(root, target), *runtime_notices(target, tools)]:
        covered[file.read_text("utf-8", "replace").strip()].append(name)
    rule = "=" * 100
    sections = ("\n".join([rule, *names, rule, "", text, ""]) for text, names in covered.items())
    return "\n".join(["tiersort holds code of the projects below, under these licences.\n", *sections])


def crate_notices(root: Path, target: str) -> list[tuple[str, Path]]:
    def cargo(*arguments: str) -> str:
        return subprocess.check_output(["cargo", *arguments, "--locked"], cwd=root, text=True)

    tree = cargo("tree", "--target", target, "--edges", "normal,no-proc-macro", "--prefix", "none")
    linked = {" ".join(line.split()[:2]) for line in tree.splitlines()[1:]}
    found = []
    for crate in json.loads(cargo("metadata", "--format-version", "1", "--filter-platform", target))["packages"]:
        name = f"{crate['name']} v{crate['version']}"
        if name not in linked:
            continue
        # A C library that a crate carries has its own notice, further down.
        folder = Path(crate["manifest_path"]).parent
        files = sorted(file for file in folder.rglob("*") if is_notice(file))
        if not files:
            sys.exit(f"release: {name} ships no permissive licence text; find out what {crate['license']} asks of us")
        found += [(f"{name} ({crate['license']}): {file.relative_to(folder)}", file) for file in files]
    return found


def is_notice(file: Path) -> bool:
    is_named_so = NOTICE_NAME.match(file.name) and file.suffix not in (".rs", ".sh") and file.is_file()
    return bool(is_named_so) and not GPL_TITLE.match(file.read_bytes())


def runtime_notices(target: str, tools: Path) -> list[tuple[str, Path]]:
    if "windows" in target:
        return [("MinGW-w64", MINGW_NOTICE)]
    [zig] = tools.glob("lib/python*/site-packages/ziglang/lib")
    return [(name, zig / file) for word, parts in RUNTIMES.items() if word in target for name, file in parts.items()]
