"""Writes docs/cli.md from the commands' help. After changing one, run `python docs/write_cli.py`."""

from collections.abc import Iterator
from pathlib import Path

import click

from misheard.cli.main import main

PAGE = Path(__file__).resolve().with_name("cli.md")
INTRODUCTION = """\
<!-- Written by docs/write_cli.py from the commands' help. Edit that, and run the script. -->

# Commands

Results go to standard output, and progress and errors to standard error.

| exit status | meaning |
|---|---|
| 0 | done, or `check` passed |
| 1 | `check` failed |
| 2 | bad input: the message names the file, the place and the fix |
| 3 | `check` was inconclusive |
| 4 | the build failed for another reason; `--verbose` shows dbt's log |
| 130 | stopped by Ctrl-C |

| variable | default | meaning |
|---|---|---|
| `MISHEARD_CACHE` | your user cache folder | [what a rerun reuses](limits.md); safe to delete |
| `MISHEARD_MEMORY_LIMIT` | 80% of memory | DuckDB's limit, such as `4GB`; the rest spills to disk |
"""


def commands(context: click.Context | None = None) -> Iterator[click.Context]:
    context = context or click.Context(
        main, info_name="misheard", terminal_width=100, **main.context_settings
    )
    if not isinstance(group := context.command, click.Group):
        yield context
        return
    for name in group.list_commands(context):
        yield from commands(click.Context(group.get_command(context, name), context, name))


def page() -> str:
    sections = (f"## {context.command_path}\n\n```\n{context.get_help()}\n```\n" for context in commands())
    return "\n".join([INTRODUCTION, *sections])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
