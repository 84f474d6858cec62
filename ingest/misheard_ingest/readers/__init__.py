"""One small reader a format, behind `read_source`."""

import glob
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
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
    database,
    delimited,
    fleurs,
    fluent,
    hugging_face,
    icefall,
    json_records,
    kaldi,
    lhotse,
    librispeech,
    lines,
    nemo,
    parquet,
    sclite,
    slurp,
    speechbrain,
    spreadsheet,
)
from misheard_ingest.readers.files import encoded_as, shown, visible
from misheard_ingest.readers.formats import format_of
from misheard_ingest.readers.records import arrow_source
from misheard_ingest.readers.source import ROW_NUMBER, Source
from misheard_ingest.readers.stack import stacked, with_column
from misheard_ingest.readers.timed import documents
from misheard_ingest.readers.timed import files as transcripts
from misheard_ingest.readers.timed import tables as timed_tables

__all__ = ["ROW_NUMBER", "files_matching", "read_source"]

_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_FILE_READERS = {
    "fleurs": fleurs.read,
    "icefall": icefall.read,
    "speechbrain report": speechbrain.read_report,
    "json": json_records.read,
    "parquet": parquet.read,
    "kaldi": kaldi.read_file,
    "lhotse": lhotse.read,
    "speakers": librispeech.read_speakers,
    "trn": sclite.read_trn,
    "stm": sclite.read_stm,
}
# Layouts that are plain tables, known by their columns. Each gives None for a table that is not its own.
_TABLE_LAYOUTS = (
    nemo.recognise,
    fluent.recognise,
    slurp.recognise,
    fleurs.recognise,
    speechbrain.recognise,
    hugging_face.recognise,
)


@dataclass(frozen=True)
class _Request:
    wanted: Collection[str]
    segments: Source | None
    table: str | None
    delimiter: str | None


def read_source(
    path: Path,
    *,
    wanted: Collection[str] = (),
    segments: Source | None = None,
    frame: Any = None,
    table: str | None = None,
    delimiter: str | None = None,
    encoding: str | None = None,
) -> Source:
    """Read a file, a folder in a known layout, or a glob.

    `wanted` names the columns in use, which helps to find the header and lets others go unread.
    `segments` is the utterances' source, among which timed words are shared out.
    `frame` is a DataFrame or an Arrow table to read in place of the path, which then only names it.
    `table` is a DuckDB file's table or view, or a workbook's sheet.
    """
    if isinstance(frame, pa.Table):
        source = arrow_source(str(path), frame, wanted)
    elif frame is not None:
        from misheard_ingest.readers import frames  # pandas is slow to import

        source = frames.read(str(path), frame, wanted)
    else:
        decoded = encoded_as(encoding)
        source = decoded(_read_path)(path, _Request(wanted, segments, table, _character(path, delimiter)))
        # These two may look at the file again.
        source = replace(
            source,
            locate=source.locate and decoded(source.locate),
            omits=source.omits and decoded(source.omits),
        )
    if ROW_NUMBER in wanted and not source.find(ROW_NUMBER):
        source = with_column(source, ROW_NUMBER, pa.array(np.arange(len(source.table)) + 1))
    source = _with_ids_of(segments, sclite.without_ignored(source))
    if not source.table.num_rows:
        raise InputError(f"{source.name} has no rows of data. Check that it is the right file, and whole.")
    if segments is not None:
        source = timed_tables.as_output(source, wanted)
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


def _with_ids_of(utterances: Source | None, source: Source) -> Source:
    """Take off what a toolkit added to the ids: ESPnet the speaker, and icefall a cut's number."""
    column = utterances and (utterances.roles.get("id") or utterances.find("id"))
    if not (utterances and column and source.layout in ("sclite trn", icefall.LAYOUT)):
        return source
    known = set(utterances.categories(column).to_pylist())
    ids = source.table["id"].to_pylist()
    if known.intersection(ids):
        return source
    if source.layout == icefall.LAYOUT:
        bare = [id.rpartition("-")[0] for id in ids]
    else:  # a speaker's name may hold hyphens too
        tails = ([id[at + 1 :] for at, mark in enumerate(id) if mark == "-"] for id in ids)
        bare = [next(filter(known.__contains__, each), "") for each in tails]
    return with_column(source, "id", pa.array(bare, pa.string())) if known.issuperset(bare) else source


def _character(path: Path, delimiter: str | None) -> str | None:
    character = delimiter and _DELIMITER_NAMES.get(delimiter.lower(), delimiter)
    if character is not None and (len(character) != 1 or character in '"\r\n'):
        raise InputError(
            f'{shown(path)}: `delimiter` must be one character, such as ";", or tab. It is {delimiter!r}.'
        )
    return character


def _read_path(path: Path, request: _Request) -> Source:
    try:
        if isdir(path):  # noqa: PTH112
            _check_no_table(path, request)
            return _read_folder(path, request)
        return _read_files(shown(path), files_matching(path), request)
    except OSError as error:  # a folder that may not be listed, or that changes meanwhile
        raise InputError(
            f"{error.filename or shown(path)} cannot be read: {error.strerror}. Name a readable file."
        ) from None


def _read_files(name: str, paths: Sequence[Path], request: _Request) -> Source:
    wanted = request.wanted
    is_table = request.delimiter or request.table or (ROW_NUMBER in wanted and len(paths) == 1)
    if not is_table and transcripts.are_transcripts(paths, is_output=request.segments is not None):
        return transcripts.read(name, paths)
    formats = {path: format_of(path, wanted, request.delimiter, request.segments) for path in paths}
    if "ctm" in formats.values():
        return ctm.read(name, paths, request.segments)
    folders = []
    for _, files in groupby(paths, key=lambda path: path.parent):
        parts = [_read_file(path, formats[path], request) for path in files]
        # File by file, for releases of Common Voice name their columns differently.
        parts = [common_voice.recognise(part, wanted) or part for part in parts]
        folders.append(_with_layout(stacked(name, parts, wanted), wanted))
    return common_voice.with_one_accent(stacked(name, folders, wanted))


def _read_file(path: Path, format: str, request: _Request) -> Source:
    if format == "database":
        return database.read(path, request.wanted, request.table)
    if format == "spreadsheet":
        return spreadsheet.read(path, request.wanted, request.table)
    _check_no_table(path, request)
    if format == "delimited":
        return delimited.read(path, request.wanted, request.delimiter)
    if format == "lines":
        return lines.read(path, request.wanted, request.segments)
    return _FILE_READERS[format](path, request.wanted)


def _check_no_table(path: Path, request: _Request) -> None:
    if request.table is not None:
        raise InputError(f"{shown(path)} is not a DuckDB file or a workbook. Remove its `table`.")


def _with_layout(source: Source, wanted: Collection[str]) -> Source:
    if source.layout != "table" or not source.table.num_rows:
        return source
    return next((known for recognise in _TABLE_LAYOUTS if (known := recognise(source, wanted))), source)


def _read_folder(folder: Path, request: _Request) -> Source:
    name = shown(folder)
    if text := kaldi.decoded_text(folder):
        return kaldi.read_file(text, ())
    if kaldi.is_data_folder(folder):
        return kaldi.read_folder(folder)
    if file := common_voice.test_file(folder) or fluent.test_file(folder):
        source = _read_files(name, [file], request)
        return replace(
            source, notes=(f"Read {file.name}; name another file for another split.", *source.notes)
        )
    if splits := hugging_face.split_files(folder):
        sources = {split: _read_files(name, files, request) for split, files in splits.items()}
        return hugging_face.joined_splits(name, sources, request.wanted)
    if files := librispeech.transcript_files(folder):
        return librispeech.read(folder, files)
    if files := lhotse.manifests(folder):
        return _read_files(name, files, request)
    if files := transcripts.transcript_files(folder):
        return transcripts.read(name, files)
    if files := [path for path in visible(folder.glob("*.json*")) if documents.is_seglst(path)]:
        return _read_files(name, files, request)
    raise InputError(
        f"{name} is a folder in no known layout (Kaldi, LibriSpeech, Common Voice, Fluent Speech Commands, "
        "Hugging Face, Lhotse or a transcript a recording). Name a file in it, or a pattern such as *.csv."
    )
