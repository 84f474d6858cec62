"""Tables from Python records whose values may be of any type."""

import json
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa

from misheard_ingest.readers.header import kept_columns
from misheard_ingest.readers.source import Source


def arrow_source(name: str, table: pa.Table, wanted: Collection[str]) -> Source:
    kept = table.select(kept_columns(table.column_names, wanted))
    unread = tuple(column for column in table.column_names if column not in kept.column_names)
    return Source(name, flattened(kept), unread_columns=unread, audio_folders=(Path(),), has_true_nulls=True)


def table_of_records(records: Iterable[Mapping[str, Any]]) -> pa.Table:
    """A column for every key; nested objects become columns such as `meta.accent`."""
    columns: dict[str, list[Any]] = {}
    n_rows = 0
    for record in records:
        for key, value in _flat(record):
            column = columns.get(key)
            if column is None:
                column = columns[key] = []
            if len(column) != n_rows:
                column[n_rows:] = [None] * (n_rows - len(column))
            column.append(value)
        n_rows += 1
    arrays = [_array(values + [None] * (n_rows - len(values))) for values in columns.values()]
    return pa.table(arrays, names=list(map(_text, columns)))


def flattened(table: pa.Table) -> pa.Table:
    """Nested objects as columns such as `meta.accent`. Audio with its bytes stays whole."""
    names, columns = [], []
    for name, column in zip(table.column_names, table.columns, strict=True):
        part = pa.table([column], names=[name])
        if pa.types.is_struct(column.type) and "bytes" not in column.type.names:
            part = flattened(part.flatten())
        names += part.column_names
        columns += part.columns
    return pa.table(columns, names=names)


def _flat(record: Mapping[str, Any], prefix: str = "") -> Iterable[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _array(values: list[Any]) -> pa.Array:
    kinds = {type(value) for value in values} - {type(None)}
    if len(kinds) <= 1 or kinds == {int, float}:
        try:
            return pa.array(values)
        except pa.ArrowException, OverflowError, UnicodeError:
            pass
    if list in kinds:
        lists = [value if value is None or isinstance(value, list) else [value] for value in values]
        return pa.array([each and [_text(item) for item in each] for each in lists], pa.list_(pa.string()))
    return pa.array([_text(value) for value in values], pa.string())


def _text(value: Any) -> str | None:
    if value is None or value != value:  # pandas writes an empty cell as NaN
        return None
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text.encode(errors="replace").decode()  # JSON can hold half a surrogate pair; Arrow cannot
