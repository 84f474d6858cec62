"""Fluent Speech Commands: a CSV a split under data/, with the speakers' demographics beside them."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from misheard_ingest.readers import delimited
from misheard_ingest.readers.files import existing
from misheard_ingest.readers.source import Source
from misheard_ingest.readers.stack import with_lookup, with_roles

LAYOUT = "Fluent Speech Commands"
SLOTS = ("action", "object", "location")


def test_file(folder: Path) -> Path | None:
    return existing(folder, "data/test_data.csv", "test_data.csv")


def recognise(source: Source, wanted: Collection[str]) -> Source | None:
    if not all(map(source.find, ("path", "speakerId", "transcription", *SLOTS))):
        return None
    folder = source.audio_folders[0]
    source = replace(source, audio_folders=(folder / "..", folder))
    if demographics := existing(folder, "speaker_demographics.csv"):
        source = with_lookup(source, "speakerId", delimited.read(demographics, ()), "speakerId")
    return with_roles(source, LAYOUT, id="path", speaker="speakerId", reference="transcription", audio="path")
