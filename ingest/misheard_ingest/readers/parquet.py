"""Parquet, with Hugging Face's class labels given their names."""

import json
from collections.abc import Collection
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from misheard_ingest.errors import InputError
from misheard_ingest.readers.files import open_bytes, shown
from misheard_ingest.readers.header import kept_columns
from misheard_ingest.readers.records import flattened
from misheard_ingest.readers.source import Source


def read(path: Path, wanted: Collection[str]) -> Source:
    try:
        with open_bytes(path) as stream, pyarrow.parquet.ParquetFile(stream) as file:
            schema = file.schema_arrow
            kept = [schema.names[position] for position in kept_columns(schema.names, wanted)]
            fields = pa.schema([field for field in schema if field.name in kept])
            # Arrow cannot put more than 2 GB of nested bytes in one batch.
            has_audio = any(pa.types.is_struct(field.type) for field in fields)
            batches = list(file.iter_batches(64 if has_audio else 1 << 16, columns=fields.names))
            table = pa.Table.from_batches(batches) if batches else fields.empty_table()
        table.validate(full=True)  # Parquet's readers trust that its text is UTF-8
        classes = _class_labels(schema)
    except (pa.ArrowException, ValueError, TypeError, AttributeError) as error:
        raise InputError(
            f"{shown(path)} is not a whole Parquet file ({error}). Write or copy it again."
        ) from None
    for name, labels in classes.items():
        if name in table.column_names and pa.types.is_integer(table[name].type):
            table = table.set_column(table.column_names.index(name), name, _named(table[name], labels))
    return Source(
        shown(path),
        flattened(table),
        unread_columns=tuple(name for name in schema.names if name not in kept),
        audio_folders=(path.parent,),
        has_true_nulls=True,
    )


def _class_labels(schema: pa.Schema) -> dict[str, pa.Array]:
    description = json.loads((schema.metadata or {}).get(b"huggingface", "{}"))
    return {
        name: pa.array(feature["names"], pa.string())
        for name, feature in (description.get("info", {}).get("features") or {}).items()
        if isinstance(feature, dict) and feature.get("_type") == "ClassLabel" and feature.get("names")
    }


def _named(codes: pa.ChunkedArray, labels: pa.Array) -> pa.ChunkedArray:
    """-1 means unlabelled; a code with no name stays as its number."""
    names = labels.take(pc.index_in(codes.cast(pa.int64(), safe=False), pa.array(range(len(labels)))))
    return pc.if_else(pc.less(codes, 0), None, pc.coalesce(names, codes.cast(pa.string())))
