"""Runs the examples of the manual's page on Python, in order, as one session."""

import doctest
import shutil
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def test_the_examples_print_what_the_manual_says(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(ROOT / "testdata" / "tables" / "findings.csv", ".")
    # The end of a block would be taken for output.
    page = (ROOT / "docs" / "python.md").read_text("utf-8").replace("\n```", "\n\n```")
    examples = doctest.DocTestParser().get_doctest(page, {}, "python.md", "docs/python.md", 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert (failed, attempted > 15) == (0, True)
