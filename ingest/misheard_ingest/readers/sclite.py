"""sclite's transcripts: trn (`words (id)`) and stm (timed segments)."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from misheard_ingest.errors import InputError, some
from misheard_ingest.notes import counted
from misheard_ingest.readers.files import at_lines, numbered_lines, shown
from misheard_ingest.readers.source import Source
from misheard_ingest.readers.stack import with_column, with_roles

TRN_LINE = re.compile(r"(.*)\(\s*([^()]+?)(?:\s+-\d+)?\s*\)")  # Sphinx puts a score after the id
_ALTERNATIVES = r"\{[^{}]*/[^{}]*\}|(^|\s)\([^()\s]+\)(\s|$)"
_LABELS = re.compile(r"<([^<>\s]*)>\s*")
_DECLARATION = re.compile(r';;\s*(CATEGORY|LABEL)\s+"([^"]*)"\s+"([^"]*)"')
_STM_FIELDS = ("recording", "channel", "speaker", "start", "end", "text")
_IGNORED = "IGNORE_TIME_SEGMENT_IN_SCORING"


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

    table = source.table
    is_scored = pc.invert(pc.match_substring(table["text"], _IGNORED, ignore_case=True))
    spans = table.select(["id", "recording", "channel", "start", "end"])
    scored = table.filter(is_scored)
    n_ignored = len(table) - len(scored)
    source = Source(
        name,
        scored,
        notes=(f"Left out {counted(n_ignored, 'segment')} marked {_IGNORED}.",) if n_ignored else (),
        has_alternatives=_has_choices(scored),
        locate=at_lines(name, pa.array(numbers, pa.int64()).filter(is_scored).to_pylist()),
        spans=spans.set_column(0, "id", pc.if_else(is_scored, table["id"], None)),
    )
    roles = {role: role for role in ("id", "speaker", "start", "end")}
    return with_roles(source, "sclite stm", reference="text", **roles)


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
