"""sclite's transcripts: trn (`words (id)`) and stm (timed segments)."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from misheard_ingest.errors import InputError, some
from misheard_ingest.notes import counted
from misheard_ingest.readers.channels import channel_number, with_channels
from misheard_ingest.readers.files import at_lines, numbered_lines, shown
from misheard_ingest.readers.source import SPANS, Source
from misheard_ingest.readers.stack import with_column, with_roles, with_rows

TRN_LINE = re.compile(r"(.*)\(\s*([^()]+?)(?:\s+-\d+)?\s*\)")  # Sphinx puts a score after the id
_ALTERNATIVES = r"\{[^{}]*/[^{}]*\}|(^|\s)\([^()\s]+\)(\s|$)"
_LABELS = re.compile(r"<([^<>\s]*)>\s*")
_DECLARATION = re.compile(r';;\s*(CATEGORY|LABEL)\s+"([^"]*)"\s+"([^"]*)"')
_STM_FIELDS = ("recording", "channel", "speaker", "start", "end", "text")
_IGNORED = r"(?i)ignore[ _-]?time[ _-]?segment[ _-]?in[ _-]?scoring"


def read_trn(path: Path, wanted: Collection[str]) -> Source:
    numbers, ids, texts = [], [], []
    for number, line in numbered_lines(path, ";;"):
        match = TRN_LINE.fullmatch(line)
        if not match:
            raise InputError(
                f"{shown(path)}, line {number}: a trn line must end with its id in (brackets). Add it."
            )
        numbers.append(number)
        texts.append(match[1].strip())
        ids.append(match[2])
    table = pa.table({"id": pa.array(ids, pa.string()), "text": pa.array(texts, pa.string())})
    source = Source(
        shown(path), table, locate=at_lines(shown(path), numbers), has_alternatives=_has_choices(table)
    )
    # By sclite's convention an id is SPEAKER-UTTERANCE or SPEAKER_UTTERANCE.
    for mark in "-_":
        speakers = [each.partition(mark)[0] for each in ids if mark in each]
        if len(speakers) == len(ids) and 1 < len(set(speakers)) < len(ids):
            source = with_column(source, "speaker", pa.array(speakers))
            source = replace(source, notes=(f"Took the speaker from each id, up to its first {mark!r}.",))
            break
    return with_roles(source, "sclite trn", id="id", speaker="speaker", reference="text", hypothesis="text")


def read_stm(path: Path, wanted: Collection[str]) -> Source:
    name = shown(path)
    numbers, rows = [], []
    for number, line in numbered_lines(path, ";;"):
        fields = line.split(maxsplit=5)
        if len(fields) < 5:
            raise InputError(
                f"{name}, line {number}: an stm line must give file, channel, speaker, begin and end, "
                f"then the words. It has {some([line])}."
            )
        numbers.append(number)
        rows.append([*fields, ""][:6])
    columns = {key: [row[index] for row in rows] for index, key in enumerate(_STM_FIELDS)}
    columns["text"], labels = _split_labels(columns["text"])
    columns = {"id": ["-".join(row[:5]) for row in rows], **columns, **_label_columns(path, labels)}
    table = pa.table({key: pa.array(values, pa.string()) for key, values in columns.items()})
    source = Source(name, table, locate=at_lines(name, numbers))
    for key in ("start", "end"):
        source = with_column(source, key, source.numbers(key))

    spans = source.table.select(SPANS.names)
    source = replace(source, has_alternatives=_has_choices(table), spans=spans)
    roles = {role: role for role in ("id", "speaker", "start", "end", "recording")}
    source = with_roles(source, "sclite stm", reference="text", **roles)
    return with_channels(source, _channels(columns["recording"], columns["channel"]))


def _channels(recordings: Sequence[str], names: Sequence[str]) -> list[int | None]:
    """Every stm line names a channel. A recording that uses only the first may be mono, or mixed."""
    first = 0 if "0" in names else 1
    numbers = [channel_number(name, first=first) for name in names]
    with_sides = {recording for recording, number in zip(recordings, numbers, strict=True) if number}
    return [number if each in with_sides else None for each, number in zip(recordings, numbers, strict=True)]


def without_ignored(source: Source) -> Source:
    """Leave out the segments marked as not scored. Corpora keep the mark in whatever layout they move to."""
    column = source.roles.get("reference")
    if not column or not pa.types.is_string(source.column(column).type):
        return source
    is_ignored = pc.match_substring_regex(source.column(column), _IGNORED).fill_null(False)
    if not (n_ignored := pc.sum(is_ignored).as_py()):
        return source
    spans = source.spans
    if spans is not None:
        ignored_ids = source.text(source.roles["id"]).filter(is_ignored)
        spans = spans.set_column(0, "id", pc.if_else(pc.is_in(spans["id"], ignored_ids), None, spans["id"]))
    return replace(
        with_rows(source, pc.indices_nonzero(pc.invert(is_ignored)).to_pylist()),
        notes=(*source.notes, f"Left out {counted(n_ignored, 'segment')} marked as not to be scored."),
        spans=spans,
        parts=tuple(map(without_ignored, source.parts)),
    )


def _has_choices(table: pa.Table) -> bool:
    return bool(pc.any(pc.match_substring_regex(table["text"], _ALTERNATIVES)).as_py())


def _split_labels(texts: Sequence[str]) -> tuple[list[str], list[list[str]]]:
    """Take off the leading `<o,f0,male>`. In a file without labels, a leading `<unk>` is a word."""
    matches = [_LABELS.match(text) for text in texts]
    is_labelled = 2 * sum(map(bool, matches)) > len(matches)
    matches = [match if match and (is_labelled or "," in match[1]) else None for match in matches]
    words = [text[match.end() :] if match else text for text, match in zip(texts, matches, strict=True)]
    return words, [match[1].split(",") if match else [] for match in matches]


def _label_columns(path: Path, labels: Sequence[Sequence[str]]) -> dict[str, list[str]]:
    """A column for each CATEGORY that the comments declare, else for each position."""
    categories: dict[str, str] = {}
    category = ""
    for _, line in numbered_lines(path):
        if match := _DECLARATION.match(line):
            if match[1] == "CATEGORY":
                category = match[3].strip()
            elif category and category.lower() not in ("id", *_STM_FIELDS):
                categories[match[2].lower()] = category
    columns: dict[str, list[str]] = {}
    for row, own in enumerate(labels):
        for position, label in enumerate(own, 1):
            name = categories.get(label.lower(), f"label_{position}")
            if name not in columns:
                columns[name] = [""] * len(labels)
            columns[name][row] = ",".join(filter(None, [columns[name][row], label]))
    return columns
