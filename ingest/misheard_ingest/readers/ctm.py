"""sclite's ctm: one timed word a line, shared out among the utterances' segments."""

import math
import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import pyarrow as pa

from misheard_ingest.errors import InputError, some
from misheard_ingest.notes import counted
from misheard_ingest.readers.files import numbered_lines, shown
from misheard_ingest.readers.ids import AUDIO_ENDING
from misheard_ingest.readers.source import Source

LAYOUT = "sclite ctm"
_CHANNELS = {"1": "a", "2": "b"}


class Word(NamedTuple):
    start: float
    midpoint: float
    text: str
    confidence: float | None


class Span(NamedTuple):
    start: float
    end: float
    id: str | None


def read(name: str, paths: Sequence[Path], segments: Source | None) -> Source:
    recordings: dict[str, dict[str, list[Word]]] = defaultdict(lambda: defaultdict(list))
    for path in paths:
        for recording, channel, word in _words(path):
            recordings[recording][channel].append(word)
    spans = _spans_by_recording(segments)
    if any(_key(recording) in spans for recording in recordings):
        utterances, notes = _share_out(recordings, spans)
    else:  # the first field names an utterance
        utterances = {
            key: [word for words in each.values() for word in words] for key, each in recordings.items()
        }
        notes = []
    ordered = [sorted(words, key=lambda word: word.start) for words in utterances.values()]
    confidences = [[word.confidence for word in words if word.confidence is not None] for words in ordered]
    table = pa.table(
        {
            "id": pa.array(list(utterances), pa.string()),
            "text": pa.array(
                [" ".join(w.text for w in words if w.text != "@") for words in ordered], pa.string()
            ),
            "confidence": pa.array([fmean(each) if each else None for each in confidences], pa.float64()),
        }
    )
    return Source(
        name, table, LAYOUT, {"id": "id", "hypothesis": "text"}, tuple(notes), locate=lambda _: name
    )


def _words(path: Path) -> Iterator[tuple[str, str, Word]]:
    for number, line in numbered_lines(path, ";;"):
        try:
            recording, channel, begin, length, text, *rest = line.split()
            start, duration = _number(begin), _number(length)
            confidence = _number(rest[0]) if rest and rest[0].upper() not in ("NA", "NAN") else None
        except ValueError:
            raise InputError(
                f"{shown(path)}, line {number}: a ctm line must give file, channel, begin, duration, "
                f"one word and perhaps a confidence. It has {some([line])}."
            ) from None
        yield recording, _channel(channel), Word(start, round(start + duration / 2, 6), text, confidence)


def _number(text: str) -> float:
    value = float(text.replace(",", "."))
    if not math.isfinite(value):
        raise ValueError(text)
    return value


def _key(recording: str) -> str:
    return re.sub(AUDIO_ENDING, "", recording).casefold()


def _channel(name: str) -> str:
    return _CHANNELS.get(name, name.lower())


def _spans_by_recording(segments: Source | None) -> dict[str, dict[str, list[Span]]]:
    spans: dict[str, dict[str, list[Span]]] = {}
    if segments is not None and segments.spans is not None:
        for row in segments.spans.to_pylist():
            if row["recording"] is not None:
                span = Span(row["start"] or 0.0, math.inf if row["end"] is None else row["end"], row["id"])
                channels = spans.setdefault(_key(row["recording"]), {})
                channels.setdefault(_channel(row["channel"] or ""), []).append(span)
    return spans


def _share_out(
    recordings: dict[str, dict[str, list[Word]]], spans: dict[str, dict[str, list[Span]]]
) -> tuple[dict[str, list[Word]], list[str]]:
    """Every segment of a recording that the ctm mentions gets a transcript, though it may be empty."""
    utterances: dict[str, list[Word]] = {}
    tally = Counter[str]()
    for recording, channels in recordings.items():
        known = spans.get(_key(recording), {})
        utterances |= {
            span.id: utterances.get(span.id, []) for each in known.values() for span in each if span.id
        }
        for channel, words in channels.items():
            # One channel on each side is the same channel, whatever each calls it.
            is_mono = len(known) == len(channels) == 1 and not {channel, *known} >= {"a", "b"}
            own = known.get(channel) or known.get("") or (next(iter(known.values())) if is_mono else None)
            if own:
                _place(words, sorted(own, key=lambda span: span[:2]), utterances, tally)
            else:
                tally["Left out {} of recordings or channels that have no segments."] += len(words)
    notes = [note.format(counted(count, "word")) for note, count in tally.items() if count]
    if absent := sorted(spans.keys() - set(map(_key, recordings))):
        notes.append(f"No words, so no predictions, for {counted(len(absent), 'recording')}: {some(absent)}.")
    return utterances, notes


def _place(
    words: list[Word], spans: list[Span], utterances: dict[str, list[Word]], tally: Counter[str]
) -> None:
    """As in sclite, a word goes to the first segment that ends after its midpoint, or else to the last."""
    reached = list(accumulate((span.end for span in spans), max))
    for word in words:
        index = min(bisect_right(reached, word.midpoint), len(spans) - 1)
        if index and word.midpoint < spans[index].start and word.midpoint == spans[index - 1].end:
            index -= 1
        span = spans[index]
        if span.id is None:
            tally["Left out {} in time marked as not scored."] += 1
            continue
        utterances[span.id].append(word)
        if not span.start <= word.midpoint <= span.end:
            tally["Gave {} outside every segment to the next segment (or the last), as sclite does."] += 1
