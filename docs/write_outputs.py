"""Rewrites the commands' output in the README and the tutorial: `python docs/write_outputs.py`.

A `console` block is one command and what it prints in the demo's folder. An excerpt has `...` before or
after it. It keeps its number of paragraphs, from the first that starts with its first word.
"""

import re
import shlex
import shutil
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from click.testing import CliRunner

from misheard.build.pipeline import build
from misheard.cli.main import main
from misheard.project import DEFAULT_DB, DEMO_STUDY, PROJECT

PAGES = [PROJECT / "README.md", PROJECT / "docs" / "tutorial.md"]
BLOCK = re.compile(r"```console\n\$ misheard ([^\n]*)\n(.*?)```", re.DOTALL)
GAP = "..."


def page(path: Path, demo_db: Path) -> str:
    # The warehouse is the one that `run` and `demo` would build, so they need only print it.
    with TemporaryDirectory() as folder, chdir(folder), patch("misheard.build.pipeline.build"):
        shutil.copytree(DEMO_STUDY.parent, folder, dirs_exist_ok=True)
        shutil.copy(demo_db, DEFAULT_DB)
        return BLOCK.sub(_block, path.read_text("utf-8"))


def _block(shown: re.Match[str]) -> str:
    command, lines = shown[1], shown[2].splitlines()
    result = CliRunner().invoke(main, shlex.split(command), catch_exceptions=False)
    if result.exit_code:
        raise RuntimeError(f"misheard {command} exited with {result.exit_code}:\n{result.output}")
    printed = re.sub(r"\S*examples/demo/", "", result.stdout)  # the warehouse was built from another folder
    paragraphs = printed.strip("\n").split("\n\n")
    before, after = ([GAP] if end == [GAP] else [] for end in (lines[:1], lines[-1:]))
    if before:
        first_word = lines[1].split()[0]
        paragraphs = paragraphs[[each.split()[0] for each in paragraphs].index(first_word) :]
    if after:
        paragraphs = paragraphs[: lines.count("") + 1]
    return "\n".join([f"```console\n$ misheard {command}", *before, "\n\n".join(paragraphs), *after, "```"])


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        build(DEMO_STUDY, db := Path(scratch) / DEFAULT_DB)
        for each in PAGES:
            each.write_text(page(each, db), encoding="utf-8")
