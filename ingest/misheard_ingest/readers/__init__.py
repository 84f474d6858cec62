"""One small reader a format, behind `read_source`."""

import glob
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import groupby
from os.path import exists, isdir  # unlike Path's methods, they take any text without raising
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from misheard_ingest.errors import InputError, suggest
from misheard_ingest.readers import (
    common_voice,
    ctm,
    delimited,
    fluent,
    hugging_face,
    json_records,
    kaldi,
    lhotse,
    librispeech,
    nemo,
    parquet,
    sclite,
    spreadsheet,
    whisper,
)
from misheard_ingest.readers.files import shown, visible
from misheard_ingest.readers.formats import format_of
from misheard_ingest.readers.source import Source
from misheard_ingest.readers.stack import stacked, with_column

ROW_NUMBER = "row_number"
"""A column that any source has on request. It is never an id by default: files may differ in order."""

_FILE_READERS = {
    "delimited": delimited.read,
    "json": json_records.read,
    "parquet": parquet.read,
    "spreadsheet": spreadsheet.read,
    "kaldi": kaldi.read_file,
    "lhotse": lhotse.read,
    "speakers": librispeech.read_speakers,
    "trn": sclite.read_trn,
    "stm": sclite.read_stm,
}
# Layouts that are plain tables, known by their columns. Each gives None for a table that is not its own.
_TABLE_LAYOUTS = (nemo.recognise, common_voice.recognise, fluent.recognise, hugging_face.recognise)


def read_source(
    path: Path, *, wanted: Collection[str] = (), segments: Source | None = None, frame: Any = None
) -> Source:
    """Read a file, a folder in a known layout, or a glob.

    `wanted` names the columns in use, which helps to find the header and lets others go unread.
    `segments` is the utterances' source, among which a ctm file shares out its words.
    `frame` is a DataFrame to read in place of the path, which then only names it.
    """
    if frame is not None:
        from misheard_ingest.readers import frames  # pandas is slow to import

        source = frames.read(str(path), frame, wanted)
    else:
        source = _read_path(path, wanted, segments)
    if not source.table.num_rows:
        raise InputError(f"{source.name} has no rows of data. Check that it is the right file, and whole.")
    if ROW_NUMBER in wanted and not source.find(ROW_NUMBER):
        source = with_column(source, ROW_NUMBER, pa.array(np.arange(1, len(source.table) + 1)))
    if "audio" in source.roles and not source.has_audio(source.roles["audio"]):
        # Transcripts often travel without their audio, and the analysis does not need it.
        return replace(
            source, roles={role: column for role, column in source.roles.items() if role != "audio"}
        )
    return source


def files_matching(path: Path) -> list[Path]:
    if exists(path):  # noqa: PTH110
        return [path]
    # The folders that exist are taken literally, for their names may hold brackets.
    root = next(parent for parent in path.absolute().parents if isdir(parent))  # noqa: PTH112
    pattern = path.absolute().relative_to(root)
    if not glob.has_magic(str(pattern)):
        beside = [each.name for each in visible(root.iterdir())[:1000]]
        hint = suggest(pattern.parts[0], beside) if beside else "Check the path."
        raise InputError(f"{shown(path)} does not exist. {hint}")
    matches = glob.glob(str(pattern), root_dir=root, recursive=True)  # noqa: PTH207 (takes `..` and `**.csv`)
    files = visible(root / match for match in matches if (root / match).is_file())
    if not files:
        raise InputError(f"No file matches {shown(path)}. Check the pattern.")
    return files


def _read_path(path: Path, wanted: Collection[str], segments: Source | None) -> Source:
    try:
        if isdir(path):  # noqa: PTH112
            return _read_folder(path, wanted)
        return _read_files(shown(path), files_matching(path), wanted, segments)
    except OSError as error:  # a folder that may not be listed, or that changes meanwhile
        raise InputError(
            f"{error.filename or shown(path)} cannot be read: {error.strerror}. Name a readable file."
        ) from None


def _read_files(name: str, paths: Sequence[Path], wanted: Collection[str], segments: Source | None) -> Source:
    if whisper.are_transcripts(paths):
        return whisper.read(name, paths)
    formats = {path: format_of(path, wanted) for path in paths}
    if "ctm" in formats.values():
        return ctm.read(name, paths, segments)
    folders = []
    for _, files in groupby(paths, key=lambda path: path.parent):
        parts = [_FILE_READERS[formats[path]](path, wanted) for path in files]
        folders.append(_with_layout(stacked(name, parts, wanted), wanted))
    return stacked(name, folders, wanted)


def _with_layout(source: Source, wanted: Collection[str]) -> Source:
    if source.layout != "table" or not source.table.num_rows:
        return source
    return next((known for recognise in _TABLE_LAYOUTS if (known := recognise(source, wanted))), source)


def _read_folder(folder: Path, wanted: Collection[str]) -> Source:
    name = shown(folder)
    if kaldi.is_data_folder(folder):
        return kaldi.read_folder(folder)
    if file := common_voice.test_file(folder) or fluent.test_file(folder):
        source = _read_files(name, [file], wanted, None)
        return replace(
            source, notes=(f"Read {file.name}; name another file for another split.", *source.notes)
        )
    if splits := hugging_face.split_files(folder):
        sources = {split: _read_files(name, files, wanted, None) for split, files in splits.items()}
        return hugging_face.joined_splits(name, sources, wanted)
    if files := librispeech.transcript_files(folder):
        return librispeech.read(folder, files)
    if files := lhotse.manifests(folder):
        return _read_files(name, files, wanted, None)
    if files := whisper.transcript_files(folder):
        return whisper.read(name, files)
    raise InputError(
        f"{name} is a folder in no known layout (Kaldi, LibriSpeech, Common Voice, Fluent Speech Commands, "
        "Hugging Face, Lhotse or Whisper). Name a file in it, or a pattern such as *.csv."
    )
