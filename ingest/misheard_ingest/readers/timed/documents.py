"""One file as a transcript, whatever its format."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from misheard_ingest.errors import InputError
from misheard_ingest.readers import delimited, json_records, sclite
from misheard_ingest.readers.dialect import sniff
from misheard_ingest.readers.files import looks_like_id, numbered_lines, open_text, plain_name, shown
from misheard_ingest.readers.source import fold
from misheard_ingest.readers.timed import rev, subtitles, tables, textgrid, vendors, whisper
from misheard_ingest.readers.timed.core import Piece, Transcript, by_time

SUFFIXES = (".json", ".nlp", ".textgrid", ".txt", ".vtt", ".srt", ".jsonl", ".tsv", ".csv")
"""Where a folder has a recording in several formats, the first of these is read."""

OWN_READERS: dict[str, Callable[[Path], Transcript]] = {
    ".nlp": rev.read,
    ".textgrid": textgrid.read,
    ".vtt": partial(subtitles.read, is_web=True),
    ".srt": partial(subtitles.read, is_web=False),
}
_MARGIN = re.compile(r"[\[(<]|\d+:\d\d|\S+:$")  # a timestamp or a speaker's label
_LONGEST_SEGMENT = 1 << 20  # characters


def suffix_of(path: Path) -> str:
    return plain_name(path).suffix.lower()


def is_transcript(path: Path, *, may_be_table: bool = True) -> bool:
    """Whether the file is one recording's. Bare times and text could also be a table of utterances."""
    suffix = suffix_of(path)
    if suffix in OWN_READERS:
        return True
    if suffix == ".txt":
        return not _is_list_of_utterances(path)
    if (names := _columns(path)) is not None:
        return _are_one_recordings(names, may_be_table=may_be_table)
    try:
        return suffix == ".json" and read(path) is not None
    except InputError:
        return True  # reading it will say what is wrong


def is_seglst(path: Path) -> bool:
    return path.is_file() and {"session_id", "words"} <= (_columns(path) or {}).keys()


def read(path: Path) -> Transcript | None:
    suffix = suffix_of(path)
    if suffix in OWN_READERS:
        return OWN_READERS[suffix](path)
    if suffix == ".txt":
        return whisper.read_text(path)
    if (names := _columns(path)) is not None:
        return _read_table(path) if _are_one_recordings(names, may_be_table=True) else None
    document = _load(path)
    if document == []:  # no segments: nothing was heard
        return Transcript(tables.LAYOUT, [])
    if not isinstance(document, dict):
        return None
    try:
        readings = (reader(document) for reader in (*vendors.READERS, whisper.of_document))
        return next(filter(None, readings), None)
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError) as error:
        raise InputError(
            f"{shown(path)} is not a transcript as its recogniser writes it ({error!r}). Save it again."
        ) from None


def _load(path: Path) -> Any:
    try:
        return json_records.load(path)
    except InputError as error:
        # whisper.cpp writes each token's bytes as they are, and a token may be half a character.
        with suppress(InputError):
            document = json_records.load(path, errors="surrogateescape")
            if isinstance(document, dict) and "transcription" in document:
                return document
        raise error


def _is_list_of_utterances(path: Path) -> bool:
    lines = [line for _, line in islice(numbered_lines(path), 3)]
    return len(lines) > 1 and all(
        not _MARGIN.match(first := line.split()[0])
        and ("\t" in line or looks_like_id(first) or sclite.TRN_LINE.fullmatch(line))
        for line in lines[1:]
    )


def _columns(path: Path) -> dict[str, Any] | None:
    """A table's column names, in JSON with the first record's values. None for any other file."""
    if suffix_of(path) in (".csv", ".tsv"):
        with suppress(InputError):  # an empty or unreadable table is no transcript
            return dict.fromkeys(sniff(path, ()).header)
        return {}
    with open_text(path, errors="replace") as stream:
        start = stream.read(_LONGEST_SEGMENT).lstrip()
    is_array = re.match(r"\[\s*\{", start)
    if not (is_array or suffix_of(path) == ".jsonl" or re.match(r"\{.*\}\s*\n\s*\{", start)):
        return None
    with suppress(ValueError, RecursionError):
        record, _ = json.JSONDecoder(strict=False).raw_decode(start.lstrip("[ \t\r\n"))
        return record if isinstance(record, dict) else {}
    return {}


def _are_one_recordings(names: dict[str, Any], *, may_be_table: bool) -> bool:
    roles = tables.roles_among(names)
    if "recording" in roles or not {"start", "text"} <= roles.keys():
        return False
    if names.keys() & tables.DECODER_NAMES:
        return True
    others = {fold(name) for name in names.keys() - roles.values()} - {"words", ""}
    return may_be_table and not others - ({"id"} if names.get("id") in (0, 1) else set())


def _read_table(path: Path) -> Transcript:
    source = (delimited.read if suffix_of(path) in (".csv", ".tsv") else json_records.read)(path, ())
    columns = tables.piece_columns(source, tables.roles_among(source.table.column_names))
    rows = zip(*(column.to_pylist() for column in columns.values()), strict=True)
    pieces = [Piece(**dict(zip(columns, row, strict=True))) for row in rows]
    # Whisper's TSV and whisper.cpp's CSV count milliseconds. No segment lasts a whole 100 seconds.
    times = [(piece.start, piece.end) for piece in pieces if piece.start is not None and piece.end]
    if all(start % 1 == end % 1 == 0 for start, end in times) and any(b - a >= 100 for a, b in times):
        pieces = [p._replace(start=p.start and p.start / 1000, end=p.end and p.end / 1000) for p in pieces]
    return Transcript(tables.LAYOUT, by_time(pieces), notes=source.notes)
