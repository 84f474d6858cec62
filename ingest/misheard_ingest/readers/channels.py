"""Channels: how transcripts name them, and the role that tells which one to listen to."""

from collections.abc import Iterable
from dataclasses import replace

import pyarrow as pa

from misheard_ingest.readers.source import Source
from misheard_ingest.readers.stack import with_column

COLUMN = "audio_channel"


def channel_number(name: str | None, *, first: int = 1) -> int | None:
    """From 0. NIST counts A, B or 1, 2; a file that has a channel 0 starts there."""
    name = (name or "").lower()
    if name.isdecimal() and len(name) < 4:
        return max(int(name) - first, 0)
    return ord(name) - ord("a") if len(name) == 1 and "a" <= name <= "h" else None


def channel_letter(number: int | None) -> str | None:
    return None if number is None else chr(ord("A") + number) if 0 <= number < 8 else str(number + 1)


def with_channels(source: Source, numbers: Iterable[int | None]) -> Source:
    """The source with the role `channel`, unless every utterance is all its channels mixed."""
    column = pa.array(numbers, pa.int64())
    if column.null_count == len(column):
        return source
    return replace(with_column(source, COLUMN, column), roles={**source.roles, "channel": COLUMN})
