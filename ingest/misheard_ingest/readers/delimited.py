"""CSV and TSV. Arrow reads files with one regular row a line; `csv` reads, or explains, the rest."""

import csv
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from misheard_ingest.errors import InputError, some
from misheard_ingest.notes import counted
from misheard_ingest.readers import cells
from misheard_ingest.readers.dialect import Dialect, sniff
from misheard_ingest.readers.files import encoding_in_use, looks_like_id, open_bytes, open_text, shown
from misheard_ingest.readers.grid import filler_rows, grid_source, table_of_rows, title_notes
from misheard_ingest.readers.header import column_names, kept_columns
from misheard_ingest.readers.source import Source

_QUOTED_CELL = r'^"([^"]|"")*"$'
_NEEDS_QUOTES = r'^".*[",;].*"$|^""$'


def read(path: Path, wanted: Collection[str], delimiter: str | None = None) -> Source:
    dialect = sniff(path, wanted, delimiter)
    if dialect.lacks_header:
        raise InputError(
            f"{shown(path)} starts with data ({some(dialect.header)}), not with a header. "
            "Add a first line that names the columns."
        )
    notes = title_notes(dialect.rows_above)
    everything = range(len(dialect.header))
    kept = kept_columns(column_names(dialect.header), wanted)
    is_plain = encoding_in_use() == "utf-8" and dialect.separator.isascii() and not dialect.is_spaced
    table = _read_regular(path, dialect, kept) if is_plain else None
    if table is not None and len(kept) < len(everything) and filler_rows(table, dialect.header)[0]:
        table = _read_regular(path, dialect, everything)  # blank in some columns is not yet a blank row
    if table is None:
        table, lines, more_notes = _read_irregular(path, dialect)
        return grid_source(path, table, dialect.header, lines, notes + more_notes)
    first = dialect.header_end + 1
    return grid_source(path, table, dialect.header, range(first, first + len(table)), notes)


def _read_regular(path: Path, dialect: Dialect, kept: Sequence[int]) -> pa.Table | None:
    n_lines, has_quotes = _survey(path)
    is_tsv = dialect.separator == "\t"
    names = [str(position) for position in range(len(dialect.header))]
    # All of a TSV decides whether its quotes are literal, so the answer does not vary with the study.
    included = names if is_tsv and has_quotes else [names[position] for position in kept]
    try:
        table = pyarrow.csv.read_csv(
            pa.input_stream(path, compression="gzip" if path.suffix.lower() == ".gz" else None),
            pyarrow.csv.ReadOptions(skip_rows=dialect.header_end, column_names=names, block_size=1 << 22),
            pyarrow.csv.ParseOptions(
                delimiter=dialect.separator,
                quote_char='"' if has_quotes and not is_tsv else False,
                ignore_empty_lines=False,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                include_columns=included,
                null_values=[""],
                strings_can_be_null=True,
            ),
        )
    except pa.ArrowInvalid:
        return None
    if len(table) != n_lines - dialect.header_end:  # a quote has swallowed lines, rightly or not
        return None
    return _unquoted(table, dialect) if is_tsv and has_quotes else table


def _survey(path: Path) -> tuple[int, bool]:
    """The number of lines, and whether any holds a quote."""
    n_lines, has_quotes, last = 0, False, b"\n"
    with open_bytes(path) as stream:
        while block := stream.read(1 << 18):
            n_lines += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))  # `count` is slower
            has_quotes = has_quotes or b'"' in block
            last = block[-1:]
    return n_lines + (last != b"\n"), has_quotes


def _unquoted(table: pa.Table, dialect: Dialect) -> pa.Table:
    """Take the quotes off a TSV's cells if a CSV writer put them all there; else they are the speaker's."""
    quoted_names = []
    for name in table.column_names:
        column = table[name]
        quoted = column.filter(pc.match_substring(column, '"'))
        if not len(quoted):
            continue
        quotes_all = dialect.is_header_quoted or 1 < len(quoted) == len(column) - column.null_count
        for pattern in [_QUOTED_CELL] if quotes_all else [_QUOTED_CELL, _NEEDS_QUOTES]:
            if not pc.all(pc.match_substring_regex(quoted, pattern)).as_py():
                return table
        quoted_names.append(name)
    for name in quoted_names:
        inner = pc.replace_substring(pc.replace_substring_regex(table[name], '^"|"$', ""), '""', '"')
        table = table.set_column(table.column_names.index(name), name, cells.text(inner))
    return table


def _read_irregular(path: Path, dialect: Dialect) -> tuple[pa.Table, list[int], list[str]]:
    if dialect.separator == "\t" and not _breaks_inside_quotes(path, dialect):
        table, lines, notes = _read_rows(path, dialect, quoting=False)
        return _unquoted(table, dialect), lines, notes
    return _read_rows(path, dialect, quoting=True)


def _breaks_inside_quotes(path: Path, dialect: Dialect) -> bool:
    """Whether a TSV is properly quoted throughout, with a tab or a line break in some cell."""
    try:
        rows = _rows(path, dialect, quoting=True)
        return sum("\t" in cell or "\n" in cell for _, row in rows for cell in row) > 0
    except InputError:
        return False


def _rows(path: Path, dialect: Dialect, *, quoting: bool) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not blank, with the line on which it starts."""
    with open_text(path) as stream:
        reader = csv.reader(
            islice(stream, dialect.header_end, None),
            delimiter=dialect.separator,
            quoting=csv.QUOTE_MINIMAL if quoting else csv.QUOTE_NONE,
            skipinitialspace=dialect.is_spaced,
            strict=True,
        )
        line = dialect.header_end + 1
        try:
            for row in reader:
                end = dialect.header_end + reader.line_num
                if end > line and _swallows_rows(row, dialect):
                    raise csv.Error
                if "".join(row).strip(" \t\x1a\xa0"):
                    yield line, row
                line = end + 1
        except csv.Error:
            raise InputError(
                f"{shown(path)}, line {line}: a cell opens a quote and does not close it properly. "
                'Put the whole cell in quotes and double the quotes inside it ("").'
            ) from None


def _swallows_rows(row: list[str], dialect: Dialect) -> bool:
    """Whether the lines inside a quoted cell are really rows, between two stray quotes."""
    lines = [
        line.split(dialect.separator) for line in dialect.separator.join(row).splitlines() if line.strip()
    ]
    if dialect.separator == "\t":
        return sum(len(line) == len(dialect.header) for line in lines) > 1
    return len(lines) > 1 and all(
        len(line) >= len(dialect.header) and looks_like_id(line[0]) for line in lines
    )


def _read_rows(path: Path, dialect: Dialect, *, quoting: bool) -> tuple[pa.Table, list[int], list[str]]:
    width = len(dialect.header)
    lines: list[int] = []
    short: list[tuple[int, list[str]]] = []
    comments: list[int] = []

    def even_rows() -> Iterator[list[str]]:
        for line, row in _rows(path, dialect, quoting=quoting):
            if len(row) != width:
                if row[0].startswith("# "):
                    comments.append(line)
                    continue
                is_stray_line = len(row) == 1 and not re.fullmatch(r"\S*\w\S*", row[0].strip())  # not an id
                if is_stray_line or "".join(row[width:]).strip():
                    raise _ragged(path, dialect, line, row)
                if len(row) < width:
                    short.append((line, row))
                row = (row + [""] * width)[:width]
            lines.append(line)
            yield row

    table = table_of_rows(even_rows(), width)
    notes = [f"Skipped {counted(len(comments), 'comment line')}."] if comments else []
    if short:
        # Editors trim trailing tabs and some writers omit empty last cells, but then from every row.
        is_habit = table.columns[-1].null_count == len(short) and (
            dialect.separator == "\t" or len(short) > 2
        )
        if not is_habit:
            raise _ragged(path, dialect, *short[0])
        notes.append(
            f"Read the last cells of {counted(len(short), 'short row')} as empty, from line {short[0][0]}."
        )
    return table, lines, notes


def _ragged(path: Path, dialect: Dialect, line: int, row: list[str]) -> InputError:
    width = len(dialect.header)
    fix = (
        f"Put quotes around any cell that holds {dialect.separator!r}."
        if len(row) > width
        else "Add the missing cells, or remove the line if it is not data."
    )
    return InputError(
        f"{shown(path)}, line {line}: {counted(len(row), 'cell')} where the header has {width}: "
        f"{some([dialect.separator.join(row)])}. {fix}"
    )
