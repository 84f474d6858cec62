"""Transcripts in a file for each recording, named after it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from os.path import commonpath
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from misheard_ingest.errors import InputError, some
from misheard_ingest.notes import counted
from misheard_ingest.readers.files import plain_name, shown, visible
from misheard_ingest.readers.folders import sampled_levels, spread
from misheard_ingest.readers.ids import AUDIO_EXTENSIONS
from misheard_ingest.readers.source import Source
from misheard_ingest.readers.timed import core, documents
from misheard_ingest.readers.timed.documents import suffix_of

_SAMPLE_FILES = 5
# What Google adds to a recording's name, and the files that go with a Rev transcript.
_ADDED_TO_NAME = re.compile(r"_transcript_[0-9a-f-]{36}$|\.(wer_tags?|norm)$")


def transcript_files(folder: Path) -> list[Path]:
    """The folder's transcripts, in one format: Whisper can write all of its own at once."""
    levels = sampled_levels(folder)
    own = next(levels)
    if suffix := _transcript_suffix(own):
        return _one_each(own, suffix)
    if suffix := _transcript_suffix([*own, *chain.from_iterable(levels)]):
        return _one_each(visible(folder.glob("**/*.*")), suffix)
    return []


def _one_each(paths: Sequence[Path], suffix: str) -> list[Path]:
    """The files in this format and, for recordings that have none, in any that only transcripts use."""
    files = [path for path in paths if suffix_of(path) == suffix]
    names = set(map(_recording, files))
    for path in paths:
        if suffix_of(path) in documents.OWN_READERS and _recording(path) not in names:
            files.append(path)
            names.add(_recording(path))
    return sorted(files)


def _transcript_suffix(paths: Sequence[Path]) -> str | None:
    """None unless most of the files are audio, transcripts, or a transcript in another format."""
    for suffix in documents.SUFFIXES:
        files = [path for path in paths if suffix_of(path) == suffix]
        names = set(map(_recording, _one_each(paths, suffix) if files else ()))
        n_related = sum(
            _recording(path) in names or suffix_of(path)[1:] in AUDIO_EXTENSIONS for path in paths
        )
        if files and 2 * n_related > len(paths) and _are_mostly_transcripts(files):
            return suffix
    return None


def are_transcripts(paths: Sequence[Path], *, is_output: bool = False) -> bool:
    """Whether files that a pattern matched are a recording each. A lone text file lists utterances."""
    suffixes = set(map(suffix_of, paths))
    if suffixes and suffixes <= documents.OWN_READERS.keys():
        return True
    if len(suffixes) > 1 or not suffixes <= set(documents.SUFFIXES):
        return False
    if len(paths) == 1:
        return suffixes != {".txt"} and documents.is_transcript(paths[0], may_be_table=is_output)
    return _are_mostly_transcripts(paths)


def _are_mostly_transcripts(paths: Sequence[Path]) -> bool:
    sample = spread(paths, _SAMPLE_FILES)
    return 2 * sum(map(documents.is_transcript, sample)) >= len(sample)


def read(name: str, paths: Sequence[Path]) -> Source:
    """A row for each recording, whose words or segments are the source's `pieces`."""
    parts = [core.SCHEMA.empty_table()]
    files: dict[str, Path] = {}
    languages, others, layout = [], [], ""
    notes: dict[str, None] = {}
    for path, recording in zip(paths, _recordings(paths), strict=True):
        if not (transcript := documents.read(path)):
            others.append(path.name)
            continue
        if recording in files:
            raise InputError(f"{shown(path)} and {shown(files[recording])} are one recording's. Remove one.")
        files[recording] = path
        languages.append(transcript.language)
        layout = layout or transcript.format
        notes |= dict.fromkeys(transcript.notes)
        parts.append(_table(name, recording, transcript.pieces))
    if others:
        notes[f"Skipped {counted(len(others), 'file')} with no transcript: {some(others)}."] = None
    pieces = pa.concat_tables(parts, promote_options="default")
    arrays = dict(zip(pieces.column_names, pieces.columns, strict=True))
    recordings = arrays["recording"]
    source = core.pieces_source(name, layout, arrays, lambda row: shown(files[recordings[row].as_py()]))
    table = core.whole_recordings(source.table).drop_columns("row").rename_columns({"recording": "id"})
    places = list(files.values())
    return replace(
        source,
        table=table.append_column("language", pa.array(languages, pa.string())),
        roles={"id": "id", "reference": "text", "hypothesis": "text"},
        notes=tuple(notes)[-6:],
        locate=lambda row: shown(places[row]),
        pieces=source,
    )


def _recording(path: Path) -> str:
    return _ADDED_TO_NAME.sub("", plain_name(path).stem)


def _recordings(paths: Sequence[Path]) -> list[str]:
    """The files' names, with their folders where the names alone repeat."""
    names = list(map(_recording, paths))
    if len(set(names)) == len(names):
        return names
    root = commonpath([path.parent for path in paths])
    return [
        (path.parent.relative_to(root) / name).as_posix() for path, name in zip(paths, names, strict=True)
    ]


def _table(name: str, recording: str, pieces: list[core.Piece] | pa.Table) -> pa.Table:
    table = pieces if isinstance(pieces, pa.Table) else _columns(name, pieces)
    text = pc.utf8_trim_whitespace(table["text"])
    table = table.drop_columns("text").append_column("text", text).filter(pc.not_equal(table["text"], ""))
    # Silence keeps a row, so that its recording is not taken for one with no transcript.
    table = table if len(table) else pa.table({"text": [""]})
    return table.append_column("recording", pa.repeat(recording, len(table)))


def _columns(name: str, pieces: list[core.Piece]) -> pa.Table:
    pieces = [piece for piece in pieces if piece.text is not None] or [core.Piece("")]
    columns: dict[str, Any] = dict(zip(core.Piece._fields, zip(*pieces, strict=True), strict=True))
    try:
        columns["text"] = [text if text.isascii() else _repaired(text) for text in columns["text"]]
        return pa.table(
            {key: pa.array(values, core.SCHEMA.field(key).type) for key, values in columns.items()}
        )
    except (pa.ArrowException, AttributeError, OverflowError, UnicodeError) as error:
        raise InputError(f"{name} holds a value of the wrong kind ({error}). Save it again, whole.") from None


def _repaired(text: str) -> str:
    """Put together a character whose bytes were split between tokens. Half a one cannot be kept."""
    try:
        return text.encode(errors="surrogateescape").decode(errors="replace").strip()
    except UnicodeEncodeError:
        return text.encode(errors="replace").decode().strip()
