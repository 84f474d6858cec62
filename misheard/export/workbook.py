"""A mart as an Excel workbook of one sheet, written a row at a time."""

from pathlib import Path

import duckdb

MAX_ROWS = 1_048_575  # under the header
MAX_CHARACTERS = 32_767
_BATCH_ROWS = 10_000
_WIDTHS = {"VARCHAR": 24, "TIMESTAMP": 20}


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
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    options = {"constant_memory": True, "tmpdir": path.parent, "default_date_format": "yyyy-mm-dd hh:mm:ss"}
    book = Workbook(path, options | {"use_zip64": True})
    sheet = book.add_worksheet(mart)
    cursor = connection.execute(f"from {mart}")
    by_type = {
        "VARCHAR": sheet.write_string,
        "BOOLEAN": sheet.write_boolean,
        "TIMESTAMP": sheet.write_datetime,
    }
    writers, bold = [], book.add_format({"bold": True})
    for column, (name, kind, *_) in enumerate(cursor.description):
        sheet.set_column(column, column, max(len(name) + 4, _WIDTHS.get(str(kind), 12)))
        sheet.write_string(0, column, name, bold)
        writers.append(by_type.get(str(kind), sheet.write_number))
    n_rows = 0
    while batch := cursor.fetchmany(_BATCH_ROWS):
        for row in batch:
            n_rows += 1
            for column, value in enumerate(row):
                if value is not None:
                    writers[column](n_rows, column, value)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, n_rows, len(writers) - 1)
    try:
        book.close()
    except FileCreateError as error:
        raise error.args[0] from None
    return n_rows
