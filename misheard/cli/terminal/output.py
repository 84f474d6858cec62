"""Lines, tables and JSON on standard output. Users' text is never markup or a control code."""

import json
import math
import os
import sys
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import is_dataclass
from decimal import Decimal
from typing import Any

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from misheard.cli.terminal import markdown
from misheard.queries.bins import BinRanges
from misheard.queries.marts import Metric

Cells = Sequence[str | Text]
# Safe for colour-blind readers, and always beside a word that says the same.
COLOURS = {"worse": "dark_orange", "better": "dodger_blue1"}
_CONTROL_CODES = {code: repr(chr(code))[1:-1] for code in (*range(32), *range(127, 160))}
_UNWRAPPED = 1_000_000
_is_markdown = ContextVar("is_markdown", default=False)
_bins = ContextVar[BinRanges | None]("bins", default=None)


@contextmanager
def printing_as(output_format: str) -> Iterator[None]:
    """With "markdown", lines and tables come out as that."""
    token = _is_markdown.set(output_format == "markdown")
    try:
        yield
    finally:
        _is_markdown.reset(token)


@contextmanager
def showing_ranges(bins: BinRanges) -> Iterator[None]:
    """Lines and tables give each bin's range after its name. JSON keeps the bare names."""
    token = _bins.set(bins)
    try:
        yield
    finally:
        _bins.reset(token)


def text(words: str, style: str = "") -> Text:
    words = bins.shown(words) if (bins := _bins.get()) else words
    return Text(words.translate(_CONTROL_CODES), style)


def print_line(words: str = "", style: str = "", indent: int = 0) -> None:
    """A leading newline leaves a blank line above."""
    line = text(words.removeprefix("\n"), style)
    if _is_markdown.get():
        print_verbatim(markdown.line(line.plain, is_bold=style == "bold", is_item=indent > 0))
        return
    if words.startswith("\n"):
        print_verbatim("")
    _print(line, indent)


def print_table(
    headers: Sequence[str], rows: Sequence[Cells], left: Collection[int], indent: int = 2
) -> None:
    """The columns in `left` hold text and wrap. The others hold figures and do not."""
    cells = [[text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows]
    if _is_markdown.get():
        print_verbatim(markdown.table(headers, [[cell.plain for cell in row] for row in cells], left))
        return
    table = Table(box=None, header_style="dim", pad_edge=False)
    for position, header in enumerate(headers):
        is_text = position in left
        table.add_column(
            text(header), justify="left" if is_text else "right", no_wrap=not is_text, overflow="fold"
        )
    for row in cells:
        table.add_row(*row)
    _print(table, indent)


def print_result(names: list[str], rows: list[tuple[Any, ...]]) -> None:
    """Any query's rows. Where a table would not fit the terminal, each row is a list of its columns."""
    cells = [[_cell(value) for value in row] for row in rows]
    widths = [min(20, max(map(len, column))) + 2 for column in zip(names, *cells, strict=True)]
    if sum(widths) <= _console().width or not rows:
        left = {
            n
            for row in rows
            for n, value in enumerate(row)
            if not isinstance(value, int | float | Decimal | None)
        }
        print_table(names, cells, left, indent=0)
        return
    for number, row in enumerate(cells, 1):
        print_table([f"row {number}", ""], list(zip(names, row, strict=True)), left={1}, indent=0)


def print_json(value: object) -> None:
    print_verbatim(json.dumps(as_plain(value), indent=2, default=str))


def as_plain(value: Any) -> Any:
    """As JSON can hold it: a metric is its name, and an answer its fields and verdict."""
    if isinstance(value, Metric):
        return value.name
    if is_dataclass(value):
        value = ({"verdict": value.verdict} if hasattr(value, "verdict") else {}) | vars(value)
    if isinstance(value, dict):
        return {str(key): as_plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_plain(item) for item in value]
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    return value


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.0f}" if 1e6 <= abs(value) < 1e16 else f"{value:.6g}"
    return "NULL" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def _console() -> Console:
    """A pipe gets whole lines."""
    return Console(width=None if sys.stdout.isatty() else _UNWRAPPED, highlight=False)


def _print(content: Text | Table, indent: int) -> None:
    console = _console()
    with console.capture() as captured:
        console.print(Padding(content, (0, 0, 0, indent), expand=False))
    lines = "\n".join(line.rstrip() for line in captured.get().splitlines())
    print_verbatim(lines)


def print_verbatim(lines: str) -> None:
    try:
        print(lines.encode(sys.stdout.encoding, "replace").decode(sys.stdout.encoding), flush=True)
    except BrokenPipeError:  # `| head` has seen enough, which must not change the exit status
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
