"""Saves a selection as a new file, in the format that its name says."""

import csv
import io
import json
import os
from pathlib import Path

import duckdb
import pyarrow as pa
from pyarrow import parquet

from misheard.export.writing import as_text
from misheard_ingest.errors import InputError

_SUFFIXES = (".csv", ".tsv", ".jsonl", ".json", ".parquet")


def check_place(out: Path) -> None:
    if out.suffix.lower() not in _SUFFIXES:
        raise InputError(f"{out}: give a name that ends in one of {', '.join(_SUFFIXES)}.")
    if os.path.lexists(out):
        raise InputError(f"{out} exists, and was left as it is. Delete it, or name another file.")


def save(table: pa.Table, out: Path) -> list[str]:
    """Gives caveats on the file."""
    check_place(out)
    suffix, caveats = out.suffix.lower(), []
    if suffix == ".parquet":
        parquet.write_table(table, stream := io.BytesIO())
        content = stream.getvalue()
    elif suffix in (".jsonl", ".json"):  # a line a record, as manifests are under either name
        content = "".join(_as_json(row) + "\n" for row in table.to_pylist()).encode()
    else:
        content, is_changed = _delimited(table, "\t" if suffix == ".tsv" else ",")
        text = (
            "Text that a spreadsheet would run as a formula got an apostrophe. A .jsonl or .parquet has none."
        )
        caveats += [text] * is_changed
    try:
        with out.open("xb") as file:
            try:
                file.write(content)
                file.flush()
            except BaseException:
                out.unlink()
                raise
    except OSError as error:
        raise InputError(f"{out} cannot be written: {error.strerror}. Name another place.") from None
    return caveats


def _delimited(table: pa.Table, delimiter: str) -> tuple[bytes, bool]:
    texts = [
        [name, *(_as_json(cell) if isinstance(cell, dict | list) else cell for cell in column.to_pylist())]
        for name, column in zip(table.column_names, table.columns, strict=True)
    ]
    distinct = list({cell for column in texts for cell in column if isinstance(cell, str)})
    with duckdb.connect() as connection:
        cells = connection.from_arrow(pa.table({"cell": distinct}))
        guarded = dict(cells.select(f"cell as given, {as_text('cell')}").filter("cell != given").fetchall())
    if guarded:
        texts = [[guarded.get(cell, cell) for cell in column] for column in texts]
    csv.writer(stream := io.StringIO(), delimiter=delimiter).writerows(zip(*texts, strict=True))
    return stream.getvalue().encode(), bool(guarded)


def _as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)
