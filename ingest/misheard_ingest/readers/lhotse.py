"""Lhotse cuts or supervisions. A supervision is an utterance."""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from misheard_ingest.errors import InputError
from misheard_ingest.readers.channels import channel_letter, with_channels
from misheard_ingest.readers.commands import Audio, audio_of
from misheard_ingest.readers.files import at_lines, open_text, shown, visible
from misheard_ingest.readers.json_records import document_records, is_json_lines, numbered_records
from misheard_ingest.readers.records import table_of_records
from misheard_ingest.readers.source import Source
from misheard_ingest.readers.stack import with_roles

Record = dict[str, Any]
_NOT_COLUMNS = ("custom", "alignment", "channel", "recording_id")
_SIDE, _CHANNEL = "(channel in the recording)", "(channel in the file)"
_LONGEST_RECORD = 1 << 24  # characters: a cut may list hours of supervisions


def is_manifest(path: Path) -> bool:
    """By its first record, which is a line or the start of an array."""
    with open_text(path) as stream:
        start = stream.read(_LONGEST_RECORD).lstrip("[ \t\r\n")
    try:
        record, _ = json.JSONDecoder().raw_decode(start)
    except ValueError, RecursionError:
        return False
    if not isinstance(record, dict) or "audio_filepath" in record:
        return False
    is_cut = "supervisions" in record or str(record.get("type")).endswith("Cut")
    return is_cut or {"id", "recording_id", "start", "duration", "channel"} <= record.keys()


def manifests(folder: Path) -> list[Path]:
    """A folder's cuts, else its supervisions."""
    for kind in ("cuts", "supervisions"):
        if files := [path for path in visible(folder.glob(f"*{kind}*.json*")) if is_manifest(path)]:
            return files
    return []


def read(path: Path, wanted: Collection[str]) -> Source:
    name = shown(path)
    recordings = _recordings_beside(path)
    rows, numbers, seen = [], [], set()
    skipped = Counter[str]()
    unit = "line" if is_json_lines(path) else "record"
    for number, record in _numbered(path):
        try:
            utterances = list(_utterances(record, recordings))
        except LookupError, TypeError, AttributeError, OverflowError:
            raise InputError(
                f"{name}, {unit} {number}: a cut or supervision needs an id, and numbers for start and "
                "duration. Write the file again with Lhotse."
            ) from None
        skipped["Cuts left out for having no supervision"] += not utterances
        for utterance in utterances:
            start = round(utterance["start"], 2)
            key = repr(
                (utterance["id"], utterance["recording"], start, utterance.get("text"), utterance[_SIDE])
            )
            is_repeat = key in seen
            skipped["Supervisions kept once though they lie across cuts"] += is_repeat
            if not is_repeat:
                seen.add(key)
                rows.append(utterance)
                numbers.append(number)
    sides, channels = ([row.pop(key) for row in rows] for key in (_SIDE, _CHANNEL))
    table = table_of_records(rows)
    if n_silent := sum(row["audio"] is None for row in rows):
        skipped["Utterances whose audio is not a plain file, and is not read"] += n_silent
    source = Source(
        name,
        table,
        notes=tuple(f"{what}: {count:,}." for what, count in skipped.items() if count),
        locate=at_lines(name, numbers, unit),
        audio_folders=(path.parent, path.parent / "../..", path.parent / "..", Path()),
        omits=lambda key: True,  # Lhotse writes no nulls
    )
    if rows:
        spans = {key: source.text(key) for key in ("id", "recording")} | {
            "channel": pa.array(sides, pa.string())
        }
        source = replace(
            source, spans=pa.table(spans | {key: source.numbers(key) for key in ("start", "end")})
        )
    roles = {
        role: role for role in ("id", "speaker", "audio", "start", "end", "duration", "recording", "language")
    }
    return with_channels(with_roles(source, "Lhotse", reference="text", **roles), channels)


def _recordings_beside(path: Path) -> dict[str, Record]:
    beside = path.with_name(path.name.replace("supervisions", "recordings"))
    if beside == path or not beside.is_file():
        return {}
    return {str(record.get("id")): record for _, record in _numbered(beside)}


def _numbered(path: Path) -> Iterable[tuple[int, Record]]:
    return numbered_records(path) if is_json_lines(path) else enumerate(document_records(path), 1)


def _utterances(record: Record, recordings: dict[str, Record]) -> Iterator[Record]:
    if "tracks" in record:  # a mix has no file of its own
        for track in record["tracks"]:
            for utterance in _utterances(track["cut"], recordings):
                yield utterance | {"cut_id": record["id"], "audio": None}
    elif "supervisions" in record or str(record.get("type")).endswith("Cut"):
        for supervision in record.get("supervisions", ()):
            utterance = _utterance(supervision, record["start"], record.get("recording"))
            yield (record.get("custom") or {}) | utterance | {"cut_id": record["id"]}
    else:
        yield _utterance(record, 0, recordings.get(str(record["recording_id"])))


def _utterance(supervision: Record, cut_start: float, recording: Record | None) -> Record:
    start = cut_start + supervision["start"]  # negative where the speech began before the cut
    side = _only_channel(supervision.get("channel"))
    audio = _audio(recording, supervision.get("channel", 0))
    fields = {key: value for key, value in supervision.items() if key not in _NOT_COLUMNS}
    return {
        "id": supervision["id"],
        **(supervision.get("custom") or {}),
        **fields,
        "recording": supervision.get("recording_id"),
        "audio": audio.file,
        _SIDE: channel_letter(side),
        _CHANNEL: audio.channel if recording else side,
        "start": round(max(start, 0.0), 6),
        "end": round(start + supervision["duration"], 6),
    }


def _only_channel(channels: int | list[int] | None) -> int | None:
    only = channels[0] if isinstance(channels, list) and len(channels) == 1 else channels
    return only if type(only) is int and 0 <= only < 1000 else None


def _audio(recording: Record | None, channels: int | list[int]) -> Audio:
    """A transformed recording no longer keeps the times of its file."""
    if not recording or any(step["name"] != "Resample" for step in recording.get("transforms") or ()):
        return Audio(None)
    first = channels[0] if isinstance(channels, list) else channels
    for source in recording["sources"]:
        held = source.get("channels", [first])
        if first in held and source["type"] in ("file", "command"):
            audio = Audio(str(source["source"])) if source["type"] == "file" else audio_of(source["source"])
            is_one_of_many = len(held) > 1 and _only_channel(channels) is not None
            return Audio(audio.file, held.index(first)) if is_one_of_many else audio
    return Audio(None)
