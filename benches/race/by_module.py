"""A job of cases.py through the Python module: by_module.py {lines,file} COMMAND [--FLAG[=VALUE]]... FILE... > OUTPUT

With no arguments it only starts.
"""

import sys
from typing import Any

import facts

import tiersort  # type: ignore[import-not-found, unused-ignore]


def main(feed: str, command: str, *words: str) -> None:
    keywords: dict[str, Any] = {}
    for word in words:
        if word.startswith("--"):
            flag, has_value, value = word[2:].partition("=")
            keyword = {"key": "keys", "in": "in_"}.get(flag, flag.replace("-", "_"))
            keywords.setdefault(keyword, []).append(value if has_value else True)
    paths = [word for word in words if not word.startswith("--")]
    targets = [] if command == "check" else keywords.pop("into", [facts.output()])
    call = getattr(tiersort, "class_" if command == "class" else command)
    with open(paths[0], "rb") as file:
        lines = (line for line in file)
        # Only paths can stand for several inputs.
        is_done = call(paths if len(paths) > 1 else lines if feed == "lines" else file, *targets, **keywords)
    sys.exit(is_done is False)


if __name__ == "__main__" and len(sys.argv) > 1:
    main(*sys.argv[1:])
