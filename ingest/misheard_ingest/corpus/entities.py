"""A column of typed slots or tagged entities, as a list for each utterance."""

import re
from typing import Any

import pyarrow as pa

from misheard_ingest.corpus.entity_cells import Entity, ShapeError, entities_in
from misheard_ingest.corpus.files import Files
from misheard_ingest.corpus.joins import Joined
from misheard_ingest.errors import InputError, some
from misheard_ingest.readers.source import Source, fold

_MID_WORD = re.compile(r"(?<=[^\W\u0e00-\U0010ffff])[^\W\u0e00-\U0010ffff]")  # in scripts with spaces
_ENTITY = pa.struct({"class": pa.string(), "text": pa.string(), "start": pa.int32(), "end": pa.int32()})


def with_true_entities(files: Files, utterances: pa.Table) -> pa.Table:
    if not (column := files.role("entities")):
        return utterances
    references = utterances["reference"] if "reference" in utterances.column_names else None
    file = next((file for file in files.tables if parts_of(file.source, column)), files.holding(column))
    return utterances.append_column("entities", read_entities(file, column, references))


def read_entities(file: Joined, column: str, references: pa.ChunkedArray | None) -> pa.ChunkedArray:
    cells = entity_cells(file, column)
    texts: list[str | None] = [None] * len(cells) if references is None else references.to_pylist()
    rows = []
    for utterance, (cell, reference) in enumerate(zip(cells, texts, strict=True)):
        try:
            rows.append(entities_in(cell, reference))
            if not all(each.text and 0 <= (each.start or 0) <= (each.end or 0) < 2**31 for each in rows[-1]):
                raise ShapeError
        except ShapeError:
            place = file.source.place(utterance if file.rows is None else int(file.rows[utterance]))
            raise InputError(
                f"{place}: column {column!r} holds {some([cell])}. Give each entity its type and words, as "
                'in [{"type": "time", "text": "nine"}], or `start` and `end`: characters of the reference.'
            ) from None
    _check_spans(file, column, rows, texts)
    return pa.chunked_array([pa.array(rows, pa.list_(_ENTITY))])


def _check_spans(file: Joined, column: str, rows: list[list[Entity]], texts: list[str | None]) -> None:
    """Numbers of words, read as characters, would give scraps of words and no error."""
    cuts = [
        any(_MID_WORD.match(text, at) for at in (each.start, each.end))
        for entities, text in zip(rows, texts, strict=True)
        for each in entities
        if text and each.start is not None and each.end and each.text == text[each.start : each.end].strip()
    ]
    if 2 * sum(cuts) > len(cuts) + 2:
        raise InputError(
            f"{file.source.name}: most spans in column {column!r} cut a word of the reference in two. "
            "Count `start` and `end` in characters, from 0, or give each entity its `text`."
        )


def entity_cells(file: Joined, column: str) -> list[Any]:
    """An object in a JSON or Parquet file was read as a column for each key, and is put together again."""
    source = file.source
    if source.find(column) or not (parts := parts_of(source, column)):
        return list(file.aligned(source.column(column)).to_pylist())
    table = pa.table({part.partition(".")[2]: file.aligned(source.column(part)) for part in parts})
    return list(table.to_pylist())


def parts_of(source: Source, column: str) -> list[str]:
    return [name for name in source.table.column_names if fold(name).startswith(f"{fold(column)}.")]


def as_entities(lists: pa.ChunkedArray) -> list[list[Entity]]:
    return [
        [Entity(each["class"], each.get("text"), each["start"], each["end"]) for each in row or ()]
        for row in lists.to_pylist()
    ]
