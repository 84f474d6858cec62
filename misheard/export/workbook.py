"""A mart as an Excel workbook of one sheet.

XlsxWriter makes the workbook and its header. DuckDB writes the cells' XML, many times faster than Python.
"""

import io
import re
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import duckdb

from misheard.database import quoted

MAX_ROWS = 1_048_575  # under the header
MAX_CHARACTERS = 32_767
_BATCH_ROWS = 10_000
_WIDTHS = {"VARCHAR": 24, "TIMESTAMP": 20}
_SHEET, _END_OF_ROWS = "xl/worksheets/sheet1.xml", "</sheetData>"
_COMPRESSION_LEVEL = 3  # a third of the default's time, for a fifth more bytes
_DAYS_TO_1970 = 25_569


def misfit(connection: duckdb.DuckDBPyConnection, mart: str) -> str | None:
    """Why a sheet cannot hold the whole mart."""
    [(n_rows,)] = connection.execute(f"select count(*) from (from {mart} limit {MAX_ROWS + 1})").fetchall()
    if n_rows > MAX_ROWS:
        return f"an Excel sheet holds at most {MAX_ROWS:,} rows"
    relation = connection.table(mart)
    texts = [name for name, kind in zip(relation.columns, relation.types, strict=True) if kind == "VARCHAR"]
    too_long = " or ".join(["false", *(f'length("{name}") > {MAX_CHARACTERS}' for name in texts)])
    if connection.execute(f"select 1 from {mart} where {too_long} limit 1").fetchall():
        return f"an Excel cell holds at most {MAX_CHARACTERS:,} characters"
    return None


def write(connection: duckdb.DuckDBPyConnection, mart: str, path: Path) -> int:
    """Each cell takes its column's type, so that text is never read as a formula, link or number."""
    from xlsxwriter.utility import xl_col_to_name

    relation = connection.table(mart)
    kinds = dict(zip(relation.columns, map(str, relation.types), strict=True))
    [(n_rows,)] = connection.execute(f"select count(*) from {mart}").fetchall()
    frame, date_style = _without_rows(mart, kinds, n_rows)
    letters = list(map(xl_col_to_name, range(len(kinds))))
    cells = [
        f"""'<c r="{letter}' || sheet_row || '"' || {_cell(quoted(name), kind, date_style)} || '</c>'"""
        for letter, (name, kind) in zip(letters, kinds.items(), strict=True)
    ]
    # A NULL makes its whole cell NULL, which `concat` leaves out.
    rows = connection.execute(f"""
        select concat('<row r="', sheet_row, '">', {", ".join(cells)}, '</row>')
        from (select *, (row_number() over () + 1)::text as sheet_row from {mart})
    """)
    start, end = frame.read(_SHEET).decode().split(_END_OF_ROWS)
    # By way of a file, whose size tells if it needs ZIP64: not every spreadsheet reads that.
    with (sheet := path.with_suffix(".xml")).open("w", encoding="utf-8", newline="") as file:
        file.write(re.sub('(?<=<dimension ref=")[^"]*', f"A1:{letters[-1]}{n_rows + 1}", start))
        while batch := rows.fetchmany(_BATCH_ROWS):
            file.write(_writable("".join(row for (row,) in batch)))
        file.write(_END_OF_ROWS + end)
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=_COMPRESSION_LEVEL) as book:
        for name in frame.namelist():
            if name == _SHEET:
                book.write(sheet, name)
            else:
                book.writestr(name, frame.read(name))
    sheet.unlink()
    return int(n_rows)


def _without_rows(mart: str, kinds: dict[str, str], n_rows: int) -> tuple[ZipFile, int]:
    """The workbook, and the number of its style for dates."""
    from xlsxwriter import Workbook

    with Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        sheet, bold = book.add_worksheet(mart), book.add_format({"bold": True})
        date = book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
        for column, (name, kind) in enumerate(kinds.items()):
            width = max(len(name) + 4, _WIDTHS.get(kind, 12))
            sheet.set_column(column, column, width, date if kind == "TIMESTAMP" else None)
            sheet.write_string(0, column, name, bold)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, n_rows, len(kinds) - 1)
    return ZipFile(file), date.xf_index


def _cell(column: str, kind: str, date_style: int) -> str:
    """SQL for a cell's type and content."""
    if kind == "VARCHAR":
        text = f"replace(replace(replace({column}, '&', '&amp;'), '<', '&lt;'), '>', '&gt;')"
        return f"""' t="inlineStr"><is><t xml:space="preserve">' || {text} || '</t></is>'"""
    if kind == "BOOLEAN":
        return f"""' t="b"><v>' || {column}::int || '</v>'"""
    if kind == "TIMESTAMP":
        return f"""' s="{date_style}"><v>' || (epoch({column}) / 86400 + {_DAYS_TO_1970}) || '</v>'"""
    return f"""if(not isfinite({column}), ' t="e"><v>#NUM!', '><v>' || {column}) || '</v>'"""


def _writable(xml: str) -> str:
    """Excel writes as _xHHHH_ what XML cannot hold, and the underscore of a text that looks like that."""
    for pattern in ("_(?=x[0-9a-fA-F]{4}_)", r"[\x00-\x08\x0b-\x1f\ufffe\uffff]"):
        xml = re.sub(pattern, lambda found: f"_x{ord(found[0]):04X}_", xml)
    return xml
