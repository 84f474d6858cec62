"""What every timed format becomes: pieces of speech, each a word or a segment."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from misheard_ingest.readers.source import Source

SCHEMA = pa.schema(
    {
        "recording": pa.string(),
        "text": pa.string(),
        "start": pa.float64(),
        "end": pa.float64(),
        "speaker": pa.string(),
        "channel": pa.int64(),
        "confidence": pa.float64(),
        "entities": pa.list_(pa.string()),
    }
)
_CLOCK = re.compile(r"(?:(\d+):)?(\d+):(\d+(?:[.,]\d*)?)")


class Piece(NamedTuple):
    text: str
    start: float | None = None
    """In seconds."""
    end: float | None = None
    speaker: str | None = None
    """A label that holds within one recording."""
    channel: int | None = None
    """From 0."""
    confidence: float | None = None
    entities: list[str] | None = None
    """The classes of the entities that a word is part of."""


class Transcript(NamedTuple):
    format: str
    pieces: list[Piece] | pa.Table
    """Or, from a reader that works by column, a table with columns of `SCHEMA`."""
    language: str | None = None
    notes: tuple[str, ...] = ()


def number(value: Any, unit: float = 1) -> float | None:
    """A number, or one written as text, `1.5s` or `0:01:02,5`, times the unit. Raises ValueError."""
    if value is None or value == "":
        return None
    if isinstance(value, str):
        if clock := _CLOCK.fullmatch(value.strip()):
            hours, minutes, seconds = clock.groups("0")
            return round(3600 * int(hours) + 60 * int(minutes) + float(seconds.replace(",", ".")), 6)
        value = value.removesuffix("s").replace(",", ".")
    return round(result, 6) if math.isfinite(result := float(value) * unit) else None


def label(value: object) -> str | None:
    return None if value is None else str(value).strip() or None


def by_time(pieces: Iterable[Piece]) -> list[Piece]:
    """For formats that list each channel or speaker apart."""
    pieces = list(pieces)
    is_timed = all(piece.start is not None for piece in pieces)
    return sorted(pieces, key=lambda piece: piece.start or 0) if is_timed else pieces


def whole_words(pieces: Sequence[Piece], *, are_tokens: bool = False) -> list[Piece]:
    """Join a tokeniser's fragments, which show where a word starts by the space before it."""
    are_tokens = are_tokens or all(len(piece.text.split()) <= 1 for piece in pieces)
    if not (are_tokens and any(piece.text.startswith(" ") for piece in pieces[1:])):
        return list(pieces)
    words: list[Piece] = []
    for piece in pieces:
        if words and not piece.text.startswith(" "):
            words[-1] = words[-1]._replace(text=words[-1].text + piece.text, end=piece.end)
        else:
            words.append(piece)
    return words


def pieces_source(name: str, layout: str, columns: Mapping[str, Any], locate: Callable[[int], str]) -> Source:
    """A row for each piece, with the columns of `SCHEMA` that hold anything, each in the role of its name."""
    known = {
        key: values
        for key, values in columns.items()
        if key in ("recording", "text") or values.null_count < len(values)
    }
    roles = {key: key for key in known if key != "text"} | {"reference": "text", "hypothesis": "text"}
    return Source(name, pa.table(known), layout, roles, locate=locate)


def whole_recordings(pieces: pa.Table) -> pa.Table:
    """A row for each recording, in order of appearance: its text, and its mean confidence if known."""
    rated = [("confidence", "mean")] if "confidence" in pieces.column_names else []
    pieces = pieces.append_column("row", pa.array(np.arange(len(pieces))))
    # One thread keeps each recording's pieces in order.
    groups = pieces.group_by("recording", use_threads=False).aggregate(
        [("text", "list"), ("row", "min"), *rated]
    )
    groups = groups.sort_by("row_min")
    text = pc.utf8_trim_whitespace(pc.binary_join(groups["text_list"], " "))
    confidence = {"confidence": groups["confidence_mean"]} if rated else {}
    return pa.table({"recording": groups["recording"], "text": text, "row": groups["row_min"], **confidence})
