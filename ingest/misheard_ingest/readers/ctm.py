"""sclite's ctm: one timed word a line, shared out among the utterances' segments."""

import math
import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import pyarrow as pa

from misheard_ingest.errors import InputError, some
from misheard_ingest.notes import counted
from misheard_ingest.readers.channels import channel_number
from misheard_ingest.readers.files import numbered_lines, shown
from misheard_ingest.readers.ids import AUDIO_ENDING
from misheard_ingest.readers.source import Source
from misheard_ingest.readers.timed import core

LAYOUT = "sclite ctm"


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
            recordings[recording][channel] += [word] if word else []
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
            "text": pa.array([" ".join(word.text for word in words) for words in ordered], pa.string()),
            "confidence": pa.array([fmean(each) if each else None for each in confidences], pa.float64()),
        }
    )
    has_alternatives = any(word.text.startswith("{ ") for words in ordered for word in words)
    roles = {"id": "id", "hypothesis": "text"}
    source = Source(name, table, LAYOUT, roles, tuple(notes), has_alternatives, locate=lambda _: name)
    return replace(source, pieces=_pieces(source, recordings))


def _pieces(source: Source, recordings: dict[str, dict[str, list[Word]]]) -> Source:
    first = 0 if "0" in set().union(*recordings.values()) else 1
    rows = []
    for recording, channels in recordings.items():
        numbers = {name: channel_number(name, first=first) for name in channels}
        pieces = core.by_time(
            core.Piece(
                word.text,
                word.start,
                round(2 * word.midpoint - word.start, 5),
                None,
                numbers[name],
                word.confidence,
            )
            for name, words in channels.items()
            for word in words
        )
        rows += [(recording, *piece) for piece in pieces or [core.Piece("")]]
    columns = {
        field.name: pa.array([row[index] for row in rows], field.type)
        for index, field in enumerate(core.SCHEMA)
    }
    pieces_source = core.pieces_source(source.name, LAYOUT, columns, source.place)
    return replace(pieces_source, has_alternatives=source.has_alternatives)


def _words(path: Path) -> Iterator[tuple[str, str, Word | None]]:
    choices: list[list[Word]] = []  # those of an open <ALT_BEGIN>
    for number, line in numbered_lines(path, ";;"):
        try:
            recording, channel, begin, length, text, *rest = line.split()
            mark = text.upper()
            if mark in ("<ALT_BEGIN>", "<ALT>", "<ALT_END>"):
                if bool(choices) == (mark == "<ALT_BEGIN>"):
                    raise _unpaired(path, number)
                if mark != "<ALT_END>":
                    choices.append([])
                    continue
                word, choices = _one_of(choices), []
            elif text == "@":  # no word, but the recording was heard
                word = None
            else:
                start, duration = _number(begin), _number(length)
                confidence = _number(rest[0]) if rest and rest[0].upper() not in ("NA", "NAN") else None
                word = Word(start, round(start + duration / 2, 6), text, confidence)
        except ValueError:
            raise InputError(
                f"{shown(path)}, line {number}: a ctm line must give file, channel, begin, duration, "
                f"one word and perhaps a confidence. It has {some([line])}."
            ) from None
        if word and choices:
            choices[-1].append(word)
        else:
            yield recording, channel.lower(), word
    if choices:
        raise _unpaired(path, number)


def _unpaired(path: Path, number: int) -> InputError:
    return InputError(
        f"{shown(path)}, line {number}: <ALT_BEGIN> and <ALT_END> do not pair up. Correct them."
    )


def _one_of(choices: list[list[Word]]) -> Word | None:
    """Alternatives as one word in trn's markup, so that they go to one segment together."""
    words = [word for choice in choices for word in choice]
    if not words:
        return None
    text = " / ".join(" ".join(word.text for word in choice) or "@" for choice in choices)
    return Word(words[0].start, fmean(word.midpoint for word in words), f"{{ {text} }}", words[0].confidence)


def _number(text: str) -> float:
    value = float(text.replace(",", "."))
    if not math.isfinite(value):
        raise ValueError(text)
    return value


def _key(recording: str) -> str:
    return re.sub(AUDIO_ENDING, "", recording).casefold()


def _spans_by_recording(segments: Source | None) -> dict[str, dict[str, list[Span]]]:
    spans: dict[str, dict[str, list[Span]]] = {}
    if segments is not None and segments.spans is not None:
        for row in segments.spans.to_pylist():
            if row["recording"] is not None:
                span = Span(row["start"] or 0.0, math.inf if row["end"] is None else row["end"], row["id"])
                channels = spans.setdefault(_key(row["recording"]), {})
                channels.setdefault((row["channel"] or "").lower(), []).append(span)
    return spans


def _share_out(
    recordings: dict[str, dict[str, list[Word]]], spans: dict[str, dict[str, list[Span]]]
) -> tuple[dict[str, list[Word]], list[str]]:
    """Every segment of a recording that the ctm mentions gets a transcript, though it may be empty."""
    utterances: dict[str, list[Word]] = {}
    tally = Counter[str]()
    first = 0 if "0" in set().union(*recordings.values(), *spans.values()) else 1
    for recording, channels in recordings.items():
        known = spans.get(_key(recording), {})
        utterances |= {
            span.id: utterances.get(span.id, []) for each in known.values() for span in each if span.id
        }
        for channel, words in channels.items():
            if own := _spans_of(channel, known, first, is_alone=len(channels) == 1):
                _place(words, sorted(own, key=lambda span: span[:2]), utterances, tally)
            else:
                tally["Left out {} of recordings or channels that have no segments."] += len(words)
    notes = [note.format(counted(count, "word")) for note, count in tally.items() if count]
    absent = {
        span.id: recording
        for recording, channels in spans.items()
        for each in channels.values()
        for span in each
        if span.id and span.id not in utterances
    }
    if names := sorted(set(absent.values())):
        notes.append(f"No words, so no predictions, for {counted(len(names), 'recording')}: {some(names)}.")
    return utterances, notes


def _spans_of(channel: str, known: dict[str, list[Span]], first: int, *, is_alone: bool) -> list[Span]:
    """The segments of a ctm's channel. Those that name no channel belong to every one."""
    number = channel_number(channel, first=first)
    for name, spans in known.items():
        if name == channel or (number is not None and number == channel_number(name, first=first)):
            return spans + known.get("", [])
    if is_alone and len(known) == 1:
        # One channel on each side is the same channel, unless they are A and B, or 1 and 2.
        [(name, spans)] = known.items()
        if {name, channel} not in ({"a", "b"}, {"1", "2"}):
            return spans
    return known.get("", [])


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
