"""Excel and OpenDocument workbooks."""

from collections.abc import Collection
from pathlib import Path

from misheard_ingest.errors import InputError, some, suggest
from misheard_ingest.readers.files import open_bytes, shown
from misheard_ingest.readers.grid import grid_source, table_of_rows, title_notes
from misheard_ingest.readers.header import SAMPLE_ROWS, header_row, known_names
from misheard_ingest.readers.source import Source, fold

SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def read(path: Path, wanted: Collection[str], sheet: str | None = None) -> Source:
    sheets = _sheets(path)
    if not sheets:
        raise InputError(f"{shown(path)} is empty.")
    if sheet is not None:
        found = [name for name in sheets if fold(name) == fold(sheet)]
        if not found:
            raise InputError(f"{shown(path)} has no sheet {sheet!r} with data. {suggest(sheet, sheets)}")
        sheets = {name: sheets[name] for name in ([sheet] if sheet in found else found[:1])}
    starts = {name: header_row(rows[:SAMPLE_ROWS], wanted) for name, rows in sheets.items()}
    name = max(sheets, key=lambda name: known_names(sheets[name][starts[name]], wanted))
    rows, start = sheets.pop(name), starts[name]
    twins = [other for other in sheets if sheets[other][starts[other]] == rows[start]]
    if twins:
        raise InputError(
            f"{shown(path)} has the same columns on the sheets {some([name, *twins])}, and only one is read. "
            "Name it with `table`, or put the rows on one sheet."
        )
    notes = title_notes(rows[:start])
    if sheets:
        notes.append(f"Read the sheet {name!r} and not {some(sheets)}.")
    table = table_of_rows(rows[start + 1 :], len(rows[start]))
    return grid_source(path, table, rows[start], range(start + 2, len(rows) + 1), notes, unit="row")


def sheet_names(path: Path) -> list[str]:
    return list(_sheets(path))


def _sheets(path: Path) -> dict[str, list[list[str]]]:
    """Those that hold anything."""
    from python_calamine import CalamineError, CalamineWorkbook

    sheets = {}
    can_merge = ".ods" not in map(str.lower, path.suffixes)  # the library cannot tell for OpenDocument
    try:
        with open_bytes(path) as stream, CalamineWorkbook.from_filelike(stream) as workbook:
            for name in workbook.sheet_names:
                sheet = workbook.get_sheet_by_name(name, load_merged_cells=can_merge)
                rows = [[_text(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False)]
                for (top, left), (bottom, _) in (can_merge and sheet.merged_cell_ranges) or ():
                    for row in rows[top + 1 : bottom + 1]:  # a cell merged downwards belongs to each row
                        row[left : left + 1] = rows[top][left : left + 1]
                if any(map(any, rows)):
                    sheets[name] = rows
    except CalamineError as error:
        raise InputError(
            f"{shown(path)} cannot be read as a workbook ({error}). Save it again, without a password."
        ) from None
    return sheets


def _text(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).lower()
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
