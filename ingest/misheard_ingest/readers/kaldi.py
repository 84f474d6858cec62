"""Kaldi data folders, and single files of an id and its value on each line."""

import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from misheard_ingest.errors import InputError, some
from misheard_ingest.notes import counted
from misheard_ingest.readers.files import (
    at_lines,
    existing,
    looks_like_id,
    numbered_lines,
    plain_name,
    shown,
    visible,
)
from misheard_ingest.readers.source import Source
from misheard_ingest.readers.stack import with_column, with_lookup, with_roles

_MAP_NAME = re.compile(r"(utt|spk|reco)2(\w+)")
_KEYS = {"utt": "id", "spk": "speaker", "reco": "recording"}
_COLUMNS = {"utt2spk": "speaker", "utt2dur": "duration"}
_NOT_ATTRIBUTES = ("spk2utt", "reco2utt", "reco2dur", "reco2file_and_channel")


def is_kaldi_name(name: str) -> bool:
    return name == "text" or name.endswith(".trans.txt") or _MAP_NAME.fullmatch(name) is not None


def is_data_folder(folder: Path) -> bool:
    return existing(folder, "text", "wav.scp") is not None


def read_file(path: Path, wanted: Collection[str]) -> Source:
    name = plain_name(path).name
    if match := _MAP_NAME.fullmatch(name):
        source = _read_columns(path, _KEYS[match[1]], _COLUMNS.get(name, match[2]))
        return with_roles(source, "Kaldi map", id="id", speaker="speaker")
    source = _read_columns(path, "id", "text")
    first_words = source.table["id"][:1000].to_pylist()
    if len(set(first_words)) < len(first_words) and not any(map(looks_like_id, first_words[:5])):
        raise InputError(
            f"{source.name}: the lines start with words ({some(first_words[:3])}), not with distinct ids. "
            "Start each line with its utterance's id, or use a table with a header."
        )
    return with_roles(source, "Kaldi text", id="id", reference="text", hypothesis="text")


def read_folder(folder: Path) -> Source:
    text, segments, recordings = (existing(folder, name) for name in ("text", "segments", "wav.scp"))
    if text:
        source = _read_columns(text, "id", "text")
    else:
        listed = _read_columns(segments or recordings or folder, "id", "rest")
        source = replace(listed, table=listed.table.select(["id"]))
    if segments:
        source = _with_segments(source, segments)
    if recordings:
        source = with_lookup(
            source, "recording" if segments else "id", _read_recordings(recordings), "recording"
        )
    # Utterances' maps come first: they give the speaker that the speakers' maps are joined on.
    for path in sorted(visible(folder.glob("*2*")), key=lambda path: not path.name.startswith("utt")):
        name = plain_name(path).name
        if (match := _MAP_NAME.fullmatch(name)) and name not in _NOT_ATTRIBUTES and path.is_file():
            key = _KEYS[match[1]]
            source = with_lookup(source, key if source.find(key) else "id", read_file(path, ()), key)

    notes = list(source.notes)
    if (listing := segments or recordings) and text:
        listed_ids = _read_columns(listing, "id", "rest").table["id"]
        if untranscribed := pc.index_in(listed_ids, source.table["id"]).null_count:
            notes.append(
                f"Left out {counted(untranscribed, 'utterance')} of {listing.name} with no line in text."
            )
    # Recipes write paths from their own folder, two above data/test.
    folders = (folder / "../..", folder, folder / "..", Path())
    source = replace(source, name=shown(folder), notes=tuple(notes), audio_folders=folders)
    if segments:
        source = replace(source, spans=_spans(source, existing(folder, "reco2file_and_channel")))
    roles = {role: role for role in ("id", "speaker", "audio", "start", "end", "duration")}
    return with_roles(source, "Kaldi data folder", reference="text", **roles)


def _read_columns(path: Path, *names: str) -> Source:
    """Space-separated fields, of which the last takes the rest of the line. Only it may be absent."""
    numbers: list[int] = []
    cells: list[str] = []
    for number, line in numbered_lines(path):
        fields = line.split(maxsplit=len(names) - 1)
        if len(fields) < len(names):
            if len(names) > 2:
                raise InputError(
                    f"{shown(path)}, line {number}: a line must give {', '.join(names)}. Complete it."
                )
            fields.append("")
        numbers.append(number)
        cells += fields
    table = pa.table(
        {name: pa.array(cells[index :: len(names)], pa.string()) for index, name in enumerate(names)}
    )
    return Source(shown(path), table, locate=at_lines(shown(path), numbers))


def _with_segments(source: Source, path: Path) -> Source:
    segments = _read_columns(path, "id", "recording", "start", "end")
    segments = with_column(segments, "end", pc.replace_substring_regex(segments.table["end"], r"\s.*", ""))
    ends = segments.numbers("end")
    segments = with_column(segments, "end", pc.if_else(pc.less(ends, 0), None, ends))  # -1: to the file's end
    return with_lookup(source, "id", with_column(segments, "start", segments.numbers("start")), "id")


def _read_recordings(path: Path) -> Source:
    recordings = _read_columns(path, "recording", "audio")
    is_command = pc.match_substring_regex(recordings.table["audio"], r"^\||\|$")
    if n_commands := pc.sum(is_command).as_py():
        count = counted(n_commands, "recording")
        note = f"{path.name} gives {count} as a command, which is never run: that audio is not read."
        recordings = with_column(recordings, "audio", pc.if_else(is_command, None, recordings.table["audio"]))
        return replace(recordings, notes=(note,))
    return recordings


def _spans(source: Source, channels: Path | None) -> pa.Table:
    if channels:
        source = with_lookup(
            source, "recording", _read_columns(channels, "recording", "file", "channel"), "recording"
        )
    table = source.table
    return pa.table(
        {
            "id": table["id"],
            "recording": table["file" if channels else "recording"],
            "channel": table["channel"] if channels else pa.nulls(len(table), pa.string()),
            "start": table["start"],
            "end": table["end"],
        }
    )
