"""What CSV files and spreadsheets share: rows of text under a header."""

import re
from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from misheard_ingest.notes import counted
from misheard_ingest.readers.files import at_lines, shown
from misheard_ingest.readers.header import column_names
from misheard_ingest.readers.source import Source

_BATCH_ROWS = 20_000
_TOTALS = ("total", "totals", "grand total", "sum", "average", "mean", "overall")


def table_of_rows(rows: Iterable[Sequence[str]], width: int) -> pa.Table:
    """Rows of `width` cells as columns named by position; an empty cell is null."""
    schema = pa.schema([(str(position), pa.string()) for position in range(width)])
    batches = []
    remaining = iter(rows)
    while batch := list(islice(remaining, _BATCH_ROWS)):
        columns = [
            pa.array([cell or None for cell in column], pa.string()) for column in zip(*batch, strict=True)
        ]
        batches.append(pa.record_batch(columns, schema=schema))
    return pa.Table.from_batches(batches, schema)


def filler_rows(table: pa.Table, header: Sequence[str]) -> tuple[Sequence[int], Sequence[int]]:
    """The rows that are blank, and those that repeat the header, as files joined with `cat` do."""
    blank: Sequence[int] = []
    if all(column.null_count for column in table.columns):
        blank = pc.indices_nonzero(
            reduce(pc.and_, (column.is_null() for column in table.columns))
        ).to_pylist()
    repeated = np.arange(len(table))
    for name in table.column_names:
        if len(repeated) and header[int(name)]:
            column = table[name] if len(repeated) == len(table) else table[name].take(repeated)
            is_name = pc.equal(column, header[int(name)]).combine_chunks()
            repeated = repeated[pc.indices_nonzero(is_name).to_pylist()]
    return blank, repeated.tolist()


def grid_source(
    path: Path,
    table: pa.Table,
    header: Sequence[str],
    lines: Sequence[int],
    notes: Iterable[str],
    unit: str = "line",
) -> Source:
    """Name the columns, which come named by position, and drop the rows that hold no data."""
    name, notes = shown(path), list(notes)
    blank, repeated = filler_rows(table, header)
    if blank or repeated:
        is_data = np.ones(len(table), dtype=bool)
        is_data[[*blank, *repeated]] = False
        table, lines = table.filter(is_data), np.asarray(lines)[is_data].tolist()
    if repeated:
        notes.append(f"Skipped {counted(len(repeated), 'repeat')} of the header.")
    if len(table) > 1 and _is_totals(table[-1:]):
        table = table[:-1]
        notes.append(f"Skipped the totals on {unit} {lines[-1]}.")
    names = column_names(header)
    kept = [
        key for key in table.column_names if header[int(key)].strip() or table[key].null_count < len(table)
    ]
    return Source(
        name,
        table.select(kept).rename_columns([names[int(key)] for key in kept]),
        notes=tuple(notes),
        locate=at_lines(name, lines, unit),
        unread_columns=tuple(
            each for index, each in enumerate(names) if str(index) not in table.column_names
        ),
        audio_folders=(path.parent,),
    )


def _is_totals(row: pa.Table) -> bool:
    """A word such as Total, then nothing but numbers."""
    cells = [(cell or "").strip() for cell in row.to_pylist()[0].values()]
    label, *rest = [cell for cell in cells if cell] or [""]
    # "Total" may be a keyword that somebody said, but that row would be full, with a 0/1 outcome.
    is_data = all(cells) and bool({"0", "1"} & set(rest))
    is_label = label.rstrip(":").casefold() in _TOTALS
    return is_label and not is_data and all(re.fullmatch(r"[-+\d.,% ]+", cell) for cell in rest)


def title_notes(rows_above: Iterable[Sequence[str]]) -> list[str]:
    count = sum(any(cell.strip() for cell in row) for row in rows_above)
    return [f"Skipped {counted(count, 'row')} above the header."] if count else []
