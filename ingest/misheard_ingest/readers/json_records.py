"""JSON lines, and a JSON array of objects."""

import json
import re
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from misheard_ingest.errors import InputError
from misheard_ingest.readers.files import encoding_in_use, first_line, numbered_lines, open_text, shown
from misheard_ingest.readers.header import SAMPLE_ROWS, kept_columns
from misheard_ingest.readers.records import flattened, table_of_records
from misheard_ingest.readers.source import Source


def read(path: Path, wanted: Collection[str]) -> Source:
    if not is_json_lines(path):
        return _read_document(path)
    name = shown(path)
    table = _read_uniform(path) if encoding_in_use() == "utf-8" else None
    if table is None:
        table = table_of_records(record for _, record in numbered_records(path))
    kept = table.select(kept_columns(table.column_names, wanted))
    return Source(
        name,
        kept,
        locate=lambda row: f"{name}, line {next(islice(numbered_lines(path), row, None))[0]}",
        unread_columns=tuple(column for column in table.column_names if column not in kept.column_names),
        audio_folders=(path.parent,),
        omits=lambda key: _is_never_null(path, key),
        has_true_nulls=True,
    )


def is_json_lines(path: Path) -> bool:
    lines = [line for _, line in islice(numbered_lines(path), 2)]
    if len(lines) == 2:
        return lines[0].startswith("{") and (lines[0].endswith("}") or lines[1].startswith("{"))
    return first_line(path).startswith("{") and _records_in(load(path)) is None


def numbered_records(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in numbered_lines(path):
        record = _parse(line, path, number)
        if not isinstance(record, dict):
            raise InputError(
                f"{shown(path)}, line {number}: each line must be one JSON object, in {{braces}}."
            )
        yield number, record


def load(path: Path, errors: str = "strict") -> Any:
    with open_text(path, errors) as stream:
        return _parse(stream.read(), path, 1)


def _parse(text: str, path: Path, line: int) -> Any:
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{shown(path)}, line {line + error.lineno - 1}: not valid JSON at character {error.colno} "
            f"({error.msg}). Correct the line, or write the file again if it was cut short."
        ) from None
    except RecursionError, ValueError:
        raise InputError(
            f"{shown(path)}, line {line}: a value is too deeply nested or too long to read."
        ) from None


def _read_uniform(path: Path) -> pa.Table | None:
    """The quick way, for files in which each key keeps one type."""
    sample = [record for _, record in islice(numbered_records(path), SAMPLE_ROWS)]
    order = list(dict.fromkeys(key for record in sample for key in record))
    # Unless told that they are text, Arrow turns strings that look like dates into timestamps.
    texts = {key for record in sample for key, value in record.items() if isinstance(value, str)}
    try:
        table = pyarrow.json.read_json(
            pa.input_stream(path, compression="gzip" if path.suffix.lower() == ".gz" else None),
            pyarrow.json.ReadOptions(block_size=1 << 22),
            pyarrow.json.ParseOptions(explicit_schema=pa.schema([(key, pa.string()) for key in texts])),
        )
        table.validate(full=True)
    except pa.ArrowException, OSError, UnicodeError:
        return None
    table = flattened(table.select(list(dict.fromkeys(order + table.column_names))))
    return None if any(_is_altered(column) for column in table.columns) else table


def _is_altered(column: pa.ChunkedArray) -> bool:
    """Whether Arrow may have rewritten text as a time, or rounded a long whole number."""
    if pa.types.is_floating(column.type):
        return bool((pc.max(pc.abs(column)).as_py() or 0) >= 2**53)
    return "timestamp" in str(column.type)


def _is_never_null(path: Path, key: str) -> bool:
    written_null = re.compile(rf'"{re.escape(key.rpartition(".")[2])}"\s*:\s*(null|NaN)')
    return key.isascii() and not any(written_null.search(line) for _, line in numbered_lines(path))


def document_records(path: Path) -> list[dict[str, Any]]:
    records = _records_in(load(path))
    if records is None:
        raise InputError(f"{shown(path)} holds no table. Write an array of objects, or one object a line.")
    return records


def _read_document(path: Path) -> Source:
    name = shown(path)
    return Source(
        name,
        table_of_records(document_records(path)),
        locate=lambda row: f"{name}, record {row + 1}",
        omits=lambda key: _is_never_null(path, key),
        has_true_nulls=True,
        audio_folders=(path.parent,),
    )


def _records_in(document: Any) -> list[dict[str, Any]] | None:
    """An array of objects, bare or wrapped in an object; or an object keyed by id."""
    if isinstance(document, list):
        return document if all(isinstance(item, dict) for item in document) else None
    if not isinstance(document, dict) or {"id", "text", "audio_filepath"} & document.keys():
        return None
    arrays = [value for value in document.values() if isinstance(value, list) and _records_in(value)]
    if len(arrays) == 1:
        return arrays[0]
    if all(isinstance(value, dict) for value in document.values()):
        return [{"id": key, **value} for key, value in document.items()]
    if all(isinstance(value, str) for value in document.values()):
        return [{"id": key, "text": value} for key, value in document.items()]
    return None
