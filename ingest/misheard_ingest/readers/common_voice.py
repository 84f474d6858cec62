"""Common Voice: a TSV a split, beside a folder of clips."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from misheard_ingest.readers.files import existing
from misheard_ingest.readers.source import Source
from misheard_ingest.readers.stack import with_roles


def test_file(folder: Path) -> Path | None:
    return existing(folder, "test.tsv", "validated.tsv")


def recognise(source: Source, wanted: Collection[str]) -> Source | None:
    if not all(map(source.find, ("client_id", "path", "sentence"))):
        return None
    folder = source.audio_folders[0]
    source = replace(source, audio_folders=(folder / "clips", folder))
    return with_roles(
        source, "Common Voice", id="path", speaker="client_id", reference="sentence", audio="path"
    )
