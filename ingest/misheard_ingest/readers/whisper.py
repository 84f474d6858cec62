"""Whisper's output: a .json or .txt file for each clip, named after it."""

from collections.abc import Sequence
from itertools import chain, islice
from os.path import commonpath
from pathlib import Path
from typing import Any

from misheard_ingest.errors import InputError, some
from misheard_ingest.notes import counted
from misheard_ingest.readers import json_records, sclite
from misheard_ingest.readers.files import looks_like_id, numbered_lines, plain_name, shown, visible
from misheard_ingest.readers.folders import sampled_levels, spread
from misheard_ingest.readers.ids import AUDIO_EXTENSIONS
from misheard_ingest.readers.records import table_of_records
from misheard_ingest.readers.source import Source

_SAMPLE_FILES = 5


def transcript_files(folder: Path) -> list[Path]:
    """Whisper can write every format at once; JSON is the one that keeps the most."""
    levels = sampled_levels(folder)
    own = next(levels)
    if suffix := _transcript_suffix(own):
        return [path for path in own if _suffix(path) == suffix]
    if suffix := _transcript_suffix([*own, *chain.from_iterable(levels)]):
        return [path for path in visible(folder.glob("**/*.*")) if _suffix(path) == suffix]
    return []


def _transcript_suffix(paths: Sequence[Path]) -> str | None:
    """None unless most of the files are audio, transcripts, or a transcript in another format."""
    for suffix in (".json", ".txt"):
        files = [path for path in paths if _suffix(path) == suffix]
        clips = {plain_name(path).stem for path in files}
        n_related = sum(
            plain_name(path).stem in clips or _suffix(path)[1:] in AUDIO_EXTENSIONS for path in paths
        )
        if files and 2 * n_related > len(paths) and _are_mostly_transcripts(files):
            return suffix
    return None


def are_transcripts(paths: Sequence[Path]) -> bool:
    """Whether files that a pattern matched are a clip each. A lone text file is a list of utterances."""
    suffixes = set(map(_suffix, paths))
    return (suffixes == {".json"} or (suffixes == {".txt"} and len(paths) > 1)) and _are_mostly_transcripts(
        paths
    )


def read(name: str, paths: Sequence[Path]) -> Source:
    found = {path: _transcript(path) for path in paths}
    transcripts = {path: transcript for path, transcript in found.items() if transcript is not None}
    files = list(transcripts)
    ids = [plain_name(path).stem for path in files]
    if len(set(ids)) < len(ids):
        root = commonpath(files)
        ids = [
            (path.parent.relative_to(root) / stem).as_posix() for path, stem in zip(files, ids, strict=True)
        ]
    table = table_of_records(
        {"id": id, "text": text, "language": language}
        for id, (text, language) in zip(ids, transcripts.values(), strict=True)
    )
    others = [path.name for path in paths if path not in transcripts]
    notes = [f"Skipped {counted(len(others), 'file')} with no transcript: {some(others)}."] if others else []
    roles = {"id": "id", "reference": "text", "hypothesis": "text"}
    return Source(name, table, "Whisper folder", roles, tuple(notes), locate=lambda row: shown(files[row]))


def _suffix(path: Path) -> str:
    return plain_name(path).suffix.lower()


def _are_mostly_transcripts(paths: Sequence[Path]) -> bool:
    sample = spread(paths, _SAMPLE_FILES)
    return 2 * sum(map(_is_transcript, sample)) >= len(sample)


def _is_transcript(path: Path) -> bool:
    lines = [line for _, line in islice(numbered_lines(path), 3)]
    if _suffix(path) == ".txt":
        is_list = len(lines) > 1 and all(
            "\t" in line or looks_like_id(line.split()[0]) or sclite.TRN_LINE.fullmatch(line)
            for line in lines[1:]
        )
        return not is_list
    if not lines or lines[0].startswith("[") or (len(lines) > 1 and json_records.is_json_lines(path)):
        return False
    try:
        return _from_json(json_records.load(path)) is not None
    except InputError:
        return True  # reading it will say what is wrong


def _transcript(path: Path) -> tuple[str, str | None] | None:
    if _suffix(path) == ".txt":
        return " ".join(line for _, line in numbered_lines(path)), None
    return _from_json(json_records.load(path))


def _from_json(document: Any) -> tuple[str, str | None] | None:
    """The text and its language. WhisperX has only `segments`; whisper.cpp's are `transcription`."""
    if not isinstance(document, dict) or {"id", "audio_filepath"} & document.keys():
        return None
    language = document["language"] if isinstance(document.get("language"), str) else None
    if isinstance(document.get("text"), str):
        return document["text"].strip(), language
    segments = document.get("segments", document.get("transcription"))
    if isinstance(segments, list) and all(isinstance(each, dict) and "text" in each for each in segments):
        return " ".join(str(each["text"]).strip() for each in segments), language
    return None
