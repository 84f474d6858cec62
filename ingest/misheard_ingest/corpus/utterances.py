"""The utterances' columns that have a role, and the clips that they name."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from misheard_ingest.audio.clips import Clip
from misheard_ingest.corpus.files import Files
from misheard_ingest.corpus.labels import Slot
from misheard_ingest.corpus.lists import as_lists
from misheard_ingest.errors import InputError, some

_CHANNEL_NAMES = {"a": 0, "b": 1, "l": 0, "r": 1, "left": 0, "right": 1}
_CLIP_COLUMNS = ("audio_path", "audio_data", "audio_start", "audio_end", "audio_channel")


def utterance_columns(files: Files, slots: list[Slot]) -> dict[str, pa.ChunkedArray]:
    columns = {"utterance_id": files.ids}
    for role in ("speaker", "recording", "prompt", "language", "split"):
        if column := files.role(role):
            columns[role] = files.categories(column)
    if slots:
        columns["labels"] = as_lists([slot.values for slot in slots])
    if column := files.role("audio"):
        file = files.holding(column)
        audio = file.source.audio(column)
        columns |= {"audio_path": file.aligned(audio["path"]), "audio_data": file.aligned(audio["data"])}
    for role in ("start", "end"):
        if column := files.role(role):
            columns[f"audio_{role}"] = files.holding(column).values(column, as_numbers=True)
    if column := files.role("channel"):
        columns["audio_channel"] = _channels(files, column)
    return columns


def _channels(files: Files, column: str) -> pa.ChunkedArray:
    file = files.holding(column)
    given = file.categories(column)
    names = pc.unique(given).drop_null()
    numbers = []
    for name in names.to_pylist():
        digits = name.removesuffix(".0")
        numbers.append(
            int(digits) if digits.isdecimal() and len(digits) < 5 else _CHANNEL_NAMES.get(name.lower())
        )
        if numbers[-1] is None:
            raise InputError(
                f"{file.source.name}: column {column!r} holds {some([name])}. A channel is a number from 0, "
                "A or B, or left or right. Leave the cell empty to mix the channels."
            )
    return pa.array(numbers, pa.int32()).take(pc.index_in(given, names))


def clips_of(utterances: pa.Table) -> list[Clip]:
    fields = [as_list(utterances, name) for name in _CLIP_COLUMNS]
    return [Clip(*clip) for clip in zip(*fields, strict=True)]


def as_list(utterances: pa.Table, column: str) -> list[Any]:
    """None for each utterance where the study does not give the column."""
    return (
        list(utterances[column].to_pylist())
        if column in utterances.column_names
        else [None] * len(utterances)
    )
