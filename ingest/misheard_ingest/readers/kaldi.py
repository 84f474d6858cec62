"""Kaldi data folders, and single files of an id and its value on each line."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path, PurePath

import pyarrow as pa
import pyarrow.compute as pc

from misheard_ingest.errors import InputError
from misheard_ingest.notes import counted
from misheard_ingest.readers.channels import channel_letter, channel_number, with_channels
from misheard_ingest.readers.commands import Audio, audio_of
from misheard_ingest.readers.files import (
    at_lines,
    existing,
    numbered_lines,
    plain_name,
    shown,
    visible,
)
from misheard_ingest.readers.source import SPANS, Source
from misheard_ingest.readers.stack import with_column, with_lookup, with_roles

_MAP_NAME = re.compile(r"(utt|spk|reco)2(\w+)")
_KEYS = {"utt": "id", "spk": "speaker", "reco": "recording"}
_COLUMNS = {"utt2spk": "speaker", "utt2dur": "duration"}
_SEGMENT_CHANNEL, _COMMAND_CHANNEL = "(segment's channel)", "(command's channel)"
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
    return with_roles(
        _read_columns(path, "id", "text"), "Kaldi text", id="id", reference="text", hypothesis="text"
    )


def decoded_text(folder: Path) -> Path | None:
    """The transcripts of a folder that holds no other part of a data folder, as ESPnet's decoder writes."""
    if existing(folder, "wav.scp", "segments") or any(
        map(_MAP_NAME.match, (p.name for p in folder.iterdir()))
    ):
        return None
    return existing(folder, "text", "1best_recog/text")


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
    roles = {role: role for role in ("id", "speaker", "audio", "start", "end", "duration", "recording")}
    language = source.first_of("lang", "language")
    source = with_roles(source, "Kaldi data folder", reference="text", language=language, **roles)
    return _placed_in_recordings(source, existing(folder, "reco2file_and_channel"))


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
    rest = segments.table["end"]
    segments = with_column(segments, "end", pc.replace_substring_regex(rest, r"\s.*", ""))
    segments = with_column(segments, _SEGMENT_CHANNEL, pc.replace_substring_regex(rest, r"^\S+\s*", ""))
    ends = segments.numbers("end")
    segments = with_column(segments, "end", pc.if_else(pc.less(ends, 0), None, ends))  # -1: to the file's end
    return with_lookup(source, "id", with_column(segments, "start", segments.numbers("start")), "id")


def _read_recordings(path: Path) -> Source:
    recordings = _read_columns(path, "recording", "audio")
    entries = recordings.table["audio"].to_pylist()
    audio = [audio_of(entry) if "|" in (entry[:1], entry[-1:]) else Audio(entry) for entry in entries]
    recordings = with_column(recordings, "audio", pa.array([each.file for each in audio], pa.string()))
    channels = pa.array([each.channel for each in audio], pa.int64())
    recordings = with_column(recordings, _COMMAND_CHANNEL, channels)
    if n_unread := recordings.table["audio"].null_count:
        note = (
            f"{path.name} gives {counted(n_unread, 'recording')} as a command that does more than convert "
            "a file. Commands are never run, so that audio is not read."
        )
        return replace(recordings, notes=(note,))
    return recordings


def _placed_in_recordings(source: Source, sides: Path | None) -> Source:
    """Give each utterance its channel, and its place under each name that a ctm may call its recording."""
    key = source.roles.get("recording", "id")
    listed = source
    if sides:
        listed = with_lookup(source, key, _read_columns(sides, "recording", "(file)", "(side)"), "recording")
    rows = listed.table.drop_columns(["text"] if listed.find("text") else []).to_pylist()
    n_recordings = Counter(audio for _, audio in {(row[key], row.get("audio")) for row in rows})
    stems = {audio: PurePath(audio or "").stem for audio in n_recordings}
    channels, spans = [], []
    for row in rows:
        audio_name = stems[row.get("audio")]
        of_segment = channel_number(row.get(_SEGMENT_CHANNEL), first=0)
        channel = of_segment if row.get(_COMMAND_CHANNEL) is None else row[_COMMAND_CHANNEL]
        # Otherwise the side has already been saved as a file of its own.
        if channel is None and (audio_name == row.get("(file)") or n_recordings[row.get("audio")] > 1):
            channel = channel_number(row.get("(side)"))
        channels.append(channel)
        names = {row[key]: channel_letter(of_segment)}
        if row.get("(file)"):
            names[row["(file)"]] = row["(side)"]
        elif audio_name and channel is not None:
            names.setdefault(audio_name, channel_letter(channel))
        place = {"id": row["id"], **{end: row[end] for end in ("start", "end") if _SEGMENT_CHANNEL in row}}
        spans += [place | {"recording": name, "channel": side} for name, side in names.items()]
    table = source.table.drop_columns(list(filter(source.find, (_SEGMENT_CHANNEL, _COMMAND_CHANNEL))))
    return with_channels(replace(source, table=table, spans=pa.Table.from_pylist(spans, SPANS)), channels)
