"""A test set that comes as words or segments, made into a row for each turn."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from misheard_ingest.readers import lines
from misheard_ingest.readers.files import plain_name
from misheard_ingest.readers.source import Source
from misheard_ingest.readers.stack import with_column, with_rows
from misheard_ingest.readers.timed import core, tables, whisper
from misheard_ingest.study.settings import Study
from misheard_ingest.turns import SENTENCE_END

LAYOUT = "turns"
ENTITIES = pa.list_(pa.struct({"class": pa.string(), "start": pa.int32(), "end": pa.int32()}))

_SHARE_OF_WORDS = 0.9  # of pieces that hold no space, in a transcript of words
_PAUSE_SECONDS = 1.0
_FEWEST_IN_A_SENTENCE = 5  # "Mr." ends none


def in_turns(study: Study, source: Source) -> Source:
    """The test set's source, as turns if it has words or segments and the study gives them no id."""
    own = study.utterances
    is_by_recording = any(model.recording for model in study.models.values())
    if source.pieces:
        is_whole = bool(own.id) or (source.layout == whisper.LAYOUT and not is_by_recording)
        turns = as_turns(source, {}, is_whole=is_whole)
        return turns if turns and tells_more(turns, len(source.table)) else source
    if own.id or (has_ids(source) and not (is_by_recording and source.layout == lines.LAYOUT)):
        return source
    text = next(iter(own.reference), None)
    named = {"recording": own.recording, "start": own.start, "end": own.end, "speaker": own.speaker}
    if (
        is_by_recording
        and not own.recording
        and "recording" not in tables.roles_among(source.table.column_names)
    ):
        source, named["recording"] = as_one_recording(source, own.path), "recording"
    return as_turns(source, named | {"text": text}) or source


def has_ids(source: Source) -> bool:
    return "id" in source.roles or source.find("id") is not None


def tells_more(turns: Source, n_recordings: int) -> bool:
    """Than a row for each recording does."""
    return len(turns.table) > n_recordings or "entities" in turns.roles


def as_one_recording(source: Source, path: Path) -> Source:
    """Lines or rows that name no recording are all of one, named after their file."""
    if source.layout == lines.LAYOUT:
        source = replace(source, table=source.table.select(["text"]), layout="table", roles={}, notes=())
    return with_column(source, "recording", pa.repeat(plain_name(path).stem, len(source.table)))


def as_turns(source: Source, named: Mapping[str, str | None], *, is_whole: bool = False) -> Source | None:
    """None for a source that has no pieces. Any other column of a table keeps each turn's first value."""
    base = source.pieces or source
    if not (columns := tables.piece_roles(base, {"recording": "recording"} if source.pieces else named)):
        return None
    values = tables.piece_columns(base, columns)
    order = tables.spoken_order(base, columns, values)
    pieces = {role: column.take(order).to_pylist() for role, column in values.items()}
    if "speaker" not in pieces and "channel" in pieces:
        pieces["speaker"] = pieces["channel"]
    has_space = pc.match_substring(values["text"], " ")
    are_words = pc.mean(pc.invert(has_space)).as_py() >= _SHARE_OF_WORDS
    turns = list(_turns(pieces, are_words=are_words, is_whole=is_whole))

    rows = order.take([turn[0] for turn in turns]).to_pylist()
    result = replace(with_rows(base, rows), notes=source.notes, has_alternatives=source.has_alternatives)
    if source.pieces:
        result = replace(result, table=result.table.select([n for n in columns if n != "confidence"]))
    if "end" in pieces:
        columns.setdefault("end", "end")
    if "speaker" not in columns and "channel" in columns:
        columns["speaker"] = columns["channel"]
    if is_whole:
        columns = {role: columns[role] for role in ("recording", "text", "entities") if role in columns}
        result = replace(result, table=result.table.select(list(columns.values())))
    columns["id"] = "id"
    made = {role: cells for role, cells in _joined(pieces, turns).items() if role in columns}
    for role, cells in made.items():
        result = with_column(result, columns[role], cells)
    roles = {role: columns[role] for role in (*made, "recording", "speaker") if role in columns}
    roles["reference"] = roles.pop("text")
    return replace(result, layout=LAYOUT, roles=roles, parts=())


def _turns(pieces: dict[str, list[Any]], *, are_words: bool, is_whole: bool) -> Iterator[list[int]]:
    """The pieces of each turn. A segment is a turn of its own."""
    blank = [None] * len(pieces["text"])
    columns = [pieces.get(role, blank) for role in ("text", "start", "end", "speaker")]
    for _, group in groupby(range(len(blank)), pieces["recording"].__getitem__):
        rows = list(group)
        if is_whole:
            yield rows
        elif not are_words:
            yield from ([row] for row in rows)
        else:
            words = [core.Piece(*(column[row] for column in columns)) for row in rows]
            cut = _by_speaker if len({word.speaker for word in words}) > 1 else _by_sentence
            yield from ([rows[index] for index in turn] for turn in cut(words))


def _by_speaker(words: Sequence[core.Piece]) -> list[list[int]]:
    """A turn ends when another speaker takes over, but not when they only talk across it."""
    turns: list[list[int]] = []
    latest: dict[str | None, list[int]] = {}
    for index, word in enumerate(words):
        turn = latest.get(word.speaker)
        if not (turn and (turn[-1] == index - 1 or _talks_on(words[turn[-1]], words[turn[-1] + 1], word))):
            turns.append(turn := [])
            latest[word.speaker] = turn
        turn.append(index)
    return turns


def _talks_on(last: core.Piece, interruption: core.Piece, word: core.Piece) -> bool:
    if last.end is None or word.start is None or interruption.start is None or interruption.end is None:
        return False
    is_across = interruption.start < last.end or word.start < interruption.end
    return is_across and word.start - last.end < _PAUSE_SECONDS


def _by_sentence(words: Sequence[core.Piece]) -> list[list[int]]:
    """For one voice: cut at pauses, and where sentences end."""
    turns = [[0]]
    for index, (last, word) in enumerate(pairwise(words), 1):
        is_pause = last.end is not None and word.start is not None and word.start - last.end >= _PAUSE_SECONDS
        if is_pause or (len(turns[-1]) >= _FEWEST_IN_A_SENTENCE and SENTENCE_END.search(last.text)):
            turns.append([])
        turns[-1].append(index)
    return turns


def _joined(pieces: dict[str, list[Any]], turns: list[list[int]]) -> dict[str, pa.Array]:
    def cells(role: str) -> Iterator[list[Any]]:
        return ([pieces[role][row] for row in turn] for turn in turns)

    columns = {
        "id": pa.array(_ids([pieces["recording"][turn[0]] for turn in turns]), pa.string()),
        "text": pa.array(map(" ".join, cells("text")), pa.string()),
    }
    for role, extreme in (("start", min), ("end", max)):
        if role in pieces:
            times = (
                extreme((time for time in each if time is not None), default=None) for each in cells(role)
            )
            columns[role] = pa.array(times, pa.float64())
    if any(pieces.get("entities", ())):
        columns["entities"] = pa.array(map(_spans, cells("text"), cells("entities"), strict=True), ENTITIES)
    return columns


def _ids(recordings: list[str]) -> list[str]:
    counts = Counter(recordings)
    if len(counts) == len(recordings):
        return recordings
    width = len(str(max(counts.values())))
    return [f"{name}#{number:0{width}}" for name, n in counts.items() for number in range(1, n + 1)]


def _spans(texts: list[str], classes: list[list[str] | None]) -> list[dict[str, Any]]:
    """Neighbouring words of one class are one entity."""
    spans: list[dict[str, Any]] = []
    latest: dict[str, dict[str, Any]] = {}
    start = 0
    for text, names in zip(texts, classes, strict=True):
        for name in filter(None, names or ()):
            if name not in latest or latest[name]["end"] < start - 1:
                spans.append({"class": name, "start": start})
                latest[name] = spans[-1]
            latest[name]["end"] = start + len(text)
        start += len(text) + 1
    return spans
