"""Text files of an utterance a line, with or without an id at its start."""

import re
from collections.abc import Collection, Sequence
from os.path import commonprefix
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from misheard_ingest.errors import InputError
from misheard_ingest.notes import counted
from misheard_ingest.readers import cells
from misheard_ingest.readers.files import at_lines, numbered_lines, open_text, shown
from misheard_ingest.readers.source import ROW_NUMBER, Source

LAYOUT = "lines"
_ID = re.compile(r"[\w./\\@#+=:-]*(\d|_|\w[./-]\w)\S*")
_SPOKEN = re.compile(r"\d+(st|nd|rd|th|s)|[\d.,:%]*\d[.,:%][\d.,:%]*|(\w\.){2,}|.*[,?!]")


def have_ids(lines: Sequence[str], utterances: Source | None) -> bool:
    """Whether the first word of each line is an id, and not speech."""
    fields = [line.split(maxsplit=2) for line in lines]
    firsts = [each[0] for each in fields]
    is_distinct = len(set(firsts)) == len(firsts)
    if utterances and utterances.layout == LAYOUT:
        return is_distinct and all(re.search(r"[^\W\d]\S*\d", word) for word in firsts)
    if utterances and _are_among(firsts, utterances):
        return True
    if all(each[0].isdecimal() and each[:2][-1].isdecimal() for each in fields):  # digit strings
        return is_distinct and firsts in (sorted(firsts), sorted(firsts, key=lambda n: n.zfill(30)))
    if 2 * sum(bool(_ID.fullmatch(word)) and not _SPOKEN.fullmatch(word) for word in firsts) > len(firsts):
        return True
    if not is_distinct or max(map(len, fields)) == 1:
        return False
    return (
        all(re.match(r"\S+(\t|$)", line) for line in lines)
        or all(len(word) == 1 for word in firsts)
        or (len(firsts) > 1 and len(commonprefix(firsts)) > 2)  # noqa: RUF071 (they are not paths)
        or (len(firsts) > 5 and firsts == sorted(firsts))
    )


def _are_among(words: Sequence[str], utterances: Source) -> bool:
    id_column = utterances.roles.get("id") or utterances.find("id")
    columns = [utterances.column(id_column)] if id_column else utterances.table.columns
    distinct = pa.array(set(words))
    return any(
        2 * pc.sum(pc.is_in(distinct, cells.text(column))).as_py() > len(words)
        for column in columns
        if pa.types.is_string(column.type) or pa.types.is_integer(column.type)
    )


def read(path: Path, wanted: Collection[str], utterances: Source | None) -> Source:
    """Only its place says which utterance a line is, so a blank line counts: nothing was heard."""
    name, texts = shown(path), dict(numbered_lines(path))
    n_lines = max(texts)
    if utterances:
        if utterances.layout != LAYOUT and ROW_NUMBER not in wanted:
            raise InputError(
                f"{name}: the lines do not start with the ids of {utterances.name}. Add each line's id, or, "
                f"if the two are in the same order, give both `id: {ROW_NUMBER}`."
            )
        with open_text(path) as stream:
            n_lines = max(n_lines, min(sum(1 for _ in stream), len(utterances.table)))
        if n_lines != len(utterances.table):
            raise InputError(
                f"{name} has {counted(n_lines, 'line')} without ids, for the "
                f"{counted(len(utterances.table), 'utterance')} of {utterances.name}. "
                "Give each utterance one line, blank where nothing was heard, or start each line with an id."
            )
    numbers = range(1, n_lines + 1)
    return Source(
        name,
        pa.table({"line": numbers, "text": pa.array(map(texts.get, numbers), pa.string())}),
        LAYOUT,
        {"id": "line", "reference": "text", "hypothesis": "text"},
        ("The lines start with no ids, so they are matched by their order.",),
        locate=at_lines(name, numbers),
    )
