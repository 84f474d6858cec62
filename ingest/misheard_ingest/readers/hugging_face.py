"""Hugging Face datasets: audio folders with a metadata file, and Parquet files that hold their audio."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from misheard_ingest.readers import cells
from misheard_ingest.readers.files import existing, visible
from misheard_ingest.readers.ids import are_distinct
from misheard_ingest.readers.source import Source
from misheard_ingest.readers.stack import stacked, with_column, with_roles

_METADATA = ("metadata.csv", "metadata.jsonl", "metadata.parquet")
_SPLIT = re.compile(r"(train|validation|valid|dev|test)(?![a-z])")


def split_files(folder: Path) -> dict[str, list[Path]]:
    """The files of each split; the name is empty where the folder has no splits."""
    if metadata := existing(folder, *_METADATA):
        return {"": [metadata]}
    subfolders = [each for root in (folder, folder / "data") for each in visible(root.glob("*/"))]
    if found := {each.name: [metadata] for each in subfolders if (metadata := existing(each, *_METADATA))}:
        return found
    splits: dict[str, list[Path]] = {}
    for root in (folder, folder / "data", *filter(lambda each: _SPLIT.match(each.name), subfolders)):
        for path in visible(root.glob("*.parquet")):
            match = _SPLIT.match(path.name) or (root != folder and _SPLIT.match(root.name))
            splits.setdefault(match[0] if match else "", []).append(path)
    return splits


def joined_splits(name: str, sources: Mapping[str, Source], wanted: Collection[str]) -> Source:
    source = stacked(name, list(sources.values()), wanted)
    if len(sources) == 1 or source.find("split"):
        return source
    splits = pa.chunked_array([pa.repeat(split, len(part.table)) for split, part in sources.items()])
    source = with_column(source, "split", splits)
    if "id" in source.roles and not are_distinct(ids := source.categories(source.roles["id"])):
        source = with_column(source, source.roles["id"], pc.binary_join_element_wise(splits, ids, "/"))
        source = replace(
            source, notes=(*source.notes, "Splits share ids, so each id starts with its split: test/ID.")
        )
    return source


def recognise(source: Source, wanted: Collection[str]) -> Source | None:
    held = [field.name for field in source.table.schema if pa.types.is_struct(field.type)]
    if held:
        layout, audio = "Hugging Face Parquet", held[0]
    elif source.find("file_name") and Path(source.name).name.startswith("metadata."):
        layout, audio = "Hugging Face audio folder", "file_name"
    else:
        return None
    if not source.find("id"):
        source = _with_ids(source, audio)
    references = [name for name in ("text", "sentence", "transcription") if source.find(name)]
    return with_roles(
        source,
        layout,
        id="id",
        audio=audio,
        speaker=source.first_of("speaker_id", "client_id", "speaker"),
        reference=references[0] if len(references) == 1 else None,
    )


def _with_ids(source: Source, audio: str) -> Source:
    column = source.column(audio)
    if not pa.types.is_struct(column.type):
        return with_column(source, "id", source.categories(audio))
    if "path" in column.type.names:
        paths = cells.categories(pc.struct_field(column, "path"))
        if not paths.null_count and are_distinct(paths):
            return with_column(source, "id", paths)
    source = with_column(source, "id", pa.array(range(len(column))))
    return replace(
        source, notes=(*source.notes, "The clips have no distinct names, so `id` counts rows from 0.")
    )
