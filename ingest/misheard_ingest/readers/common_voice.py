"""Common Voice: a TSV a split, beside a folder of clips. Its releases differ in their names."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from misheard_ingest.readers.files import existing, visible
from misheard_ingest.readers.source import Source, fold
from misheard_ingest.readers.stack import with_column, with_roles

LAYOUT = "Common Voice"
_ACCENT = ("accent", "accents")
_CLIP = ("path", "audio_file")
_SENTENCE = ("sentence", "transcription", "text")
_GENDERS = {"male_masculine": "male", "female_feminine": "female"}
_OLD_ACCENTS = {
    "us": "United States English",
    "england": "England English",
    "indian": "India and South Asia (India, Pakistan, Sri Lanka)",
    "canada": "Canadian English",
    "australia": "Australian English",
    "african": "Southern African (South Africa, Zimbabwe, Namibia)",
    "newzealand": "New Zealand English",
    "scotland": "Scottish English",
    "ireland": "Irish English",
    "wales": "Welsh English",
    "philippines": "Filipino",
    "hongkong": "Hong Kong English",
    "malaysia": "Malaysian English",
    "singapore": "Singaporean English",
}


def test_file(folder: Path) -> Path | None:
    """Spontaneous speech has one file for all its splits."""
    return existing(folder, "test.tsv", "validated.tsv") or next(
        iter(visible(folder.glob("ss-corpus-*.tsv"))), None
    )


def recognise(source: Source, wanted: Collection[str]) -> Source | None:
    clip, sentence = source.first_of(*_CLIP), source.first_of(*_SENTENCE)
    is_own = source.find("sentence") or source.first_of("audio_id", "up_votes", "prompt_id", *_ACCENT)
    if source.layout != "table" or not (source.find("client_id") and clip and sentence and is_own):
        return None
    folder = source.audio_folders[0]
    source = replace(source, audio_folders=(folder / "clips", folder / "audios", folder))
    for names in (_ACCENT, _CLIP, _SENTENCE):  # a study may use another release's name
        if own := source.first_of(*names):
            for name in names:
                if fold(name) in map(fold, wanted) and not source.find(name):
                    source = with_column(source, name, source.column(own))
    if source.find("gender"):
        source = with_column(source, "gender", _renamed(source.categories("gender"), _GENDERS))
    holds_audio = source.find("audio") and pa.types.is_struct(source.column("audio").type)
    return with_roles(
        source,
        LAYOUT,
        id=clip,
        speaker="client_id",
        reference=sentence,
        audio="audio" if holds_audio else clip,
        prompt="sentence_id",
        language=source.first_of("locale", "language"),
    )


def with_one_accent(source: Source) -> Source:
    """Rows of several releases, with one column of accents and one name for each."""
    names = [name for name in map(source.find, _ACCENT) if name]
    if source.layout != LAYOUT or not names:
        return source
    accents = pc.coalesce(*map(source.categories, names))
    present = set(pc.unique(accents).to_pylist())
    accents = _renamed(accents, {old: new for old, new in _OLD_ACCENTS.items() if new in present})
    for name in names:
        source = with_column(source, name, accents)
    return source


def _renamed(values: pa.ChunkedArray, names: dict[str, str]) -> pa.ChunkedArray:
    old, new = (pa.array(list(each), pa.string()) for each in (names, names.values()))
    return pc.coalesce(new.take(pc.index_in(values, old)), values)
