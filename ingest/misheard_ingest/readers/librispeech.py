"""LibriSpeech: SPEAKER/CHAPTER/*.trans.txt beside the audio, and SPEAKERS.TXT."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from misheard_ingest.errors import InputError
from misheard_ingest.readers.files import at_lines, existing, numbered_lines, shown, visible
from misheard_ingest.readers.folders import DEEPEST, sampled_levels
from misheard_ingest.readers.records import table_of_records
from misheard_ingest.readers.source import Source
from misheard_ingest.readers.stack import with_lookup, with_roles


def transcript_files(folder: Path) -> list[Path]:
    for depth, files in enumerate(sampled_levels(folder)):
        for ending in (".trans.txt", ".trans.txt.gz"):
            if any(file.name.endswith(ending) for file in files):
                return visible(folder.glob("*/" * depth + f"*{ending}"))
    return []


def read(folder: Path, files: Sequence[Path]) -> Source:
    records, places = [], []
    for path in files:
        chapter = path.parent.resolve()
        extension = "wav" if any(chapter.glob("*.wav")) and not any(chapter.glob("*.flac")) else "flac"
        if not (lines := list(numbered_lines(path))):
            raise InputError(f"{shown(path)} is empty. Copy it again, or remove it to leave its chapter out.")
        for number, line in lines:
            utterance, *words = line.split(maxsplit=1)
            records.append(
                {
                    "id": utterance,
                    "speaker": utterance.partition("-")[0],
                    "chapter": chapter.name,
                    "text": "".join(words),
                    "audio": f"{chapter}/{utterance}.{extension}",
                }
            )
            places.append((path, number))
    source = Source(
        shown(folder),
        table_of_records(records),
        locate=lambda row: f"{shown(places[row][0])}, line {places[row][1]}",
    )
    lists = (
        existing(parent, "SPEAKERS.TXT", "speakers.txt") for parent in files[0].absolute().parents[:DEEPEST]
    )
    if speakers := next(filter(None, lists), None):
        source = with_lookup(source, "speaker", read_speakers(speakers, ()), "speaker")
    return with_roles(source, "LibriSpeech", id="id", speaker="speaker", reference="text", audio="audio")


def read_speakers(path: Path, wanted: Collection[str]) -> Source:
    """Readers' names, which may themselves hold a bar, are not kept."""
    numbers, rows = [], []
    for number, line in numbered_lines(path, ";"):
        fields = [field.strip() for field in line.split("|")]
        if len(fields) < 3:
            raise InputError(
                f"{shown(path)}, line {number}: a line must start ID | SEX | SUBSET. Correct it."
            )
        numbers.append(number)
        rows.append(fields)
    names = ("speaker", "gender", "subset")
    table = pa.table(
        {name: pa.array([row[index] for row in rows], pa.string()) for index, name in enumerate(names)}
    )
    source = Source(shown(path), table, "LibriSpeech speakers", {"speaker": "speaker"})
    return replace(source, locate=at_lines(source.name, numbers))
