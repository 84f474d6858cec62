"""Cells that hold lists: several references, an n-best list, a ranking or a set of labels."""

import ast
import json
import re
from collections.abc import Sequence
from statistics import fmean
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz import fuzz

from misheard_ingest.errors import InputError, some
from misheard_ingest.readers import cells
from misheard_ingest.readers.source import Source

_TEXT_KEYS = ("text", "transcript", "transcription", "hypothesis", "hyp", "pred_text", "sentence", "display",
              "lexical", "content", "word", "label", "name")  # fmt: skip
_TIME_KEYS = {"start", "end", "begin", "start_time", "starttime", "timestamp", "offset", "word"}
_SAMPLE_ROWS = 200
_COMPARED = 1000  # characters
_TEXT_LISTS = pa.list_(pa.string())


def read_lists(source: Source, column: str) -> pa.ChunkedArray | None:
    """A column's lists of texts, or None where it holds one value a row."""
    values = source.column(column)
    if pa.types.is_string(values.type) or pa.types.is_large_string(values.type):
        rows = _written_lists(values)
        if rows is None:
            return None
    elif not hasattr(values.type, "value_field"):
        return None
    elif pa.types.is_nested(values.type.value_type):
        rows = values.to_pylist()
    else:
        return values.cast(_TEXT_LISTS)
    try:
        return pa.chunked_array([[row and _texts(row) for row in rows]], _TEXT_LISTS)
    except KeyError as error:
        raise InputError(
            f"{source.name}: column {column!r} holds objects with the keys {some(error.args[0], 8)}. "
            "Put their text under the key 'text'."
        ) from None


def as_lists(columns: Sequence[pa.ChunkedArray]) -> pa.ChunkedArray:
    """Row by row, a list of the columns' values."""
    n, width = len(columns[0]), len(columns)
    stacked = pa.concat_arrays([column.cast(pa.string()).combine_chunks() for column in columns])
    interleaved = stacked.take(np.arange(n * width).reshape(width, n).T.ravel())
    return pa.chunked_array([pa.ListArray.from_arrays(np.arange(n + 1, dtype="int32") * width, interleaved)])


def as_columns(lists: pa.ChunkedArray, width: int | None = None) -> list[pa.ChunkedArray]:
    """The reverse of `as_lists`; short lists are padded with nulls, and an empty text is null too."""
    width = width or pc.max(pc.list_value_length(lists)).as_py() or 1
    padded = pc.list_slice(lists.cast(_TEXT_LISTS), 0, width, return_fixed_size_list=True)
    return [cells.text(pc.list_element(padded, position)) for position in range(width)]


def without_nulls(lists: pa.ChunkedArray) -> pa.ChunkedArray:
    entries = pc.list_flatten(lists).combine_chunks()
    rows = pc.list_parent_indices(lists).filter(entries.is_valid()).to_numpy()
    offsets = np.searchsorted(rows, np.arange(len(lists) + 1)).astype("int32")
    return pa.chunked_array([pa.ListArray.from_arrays(offsets, entries.drop_null())])


def are_pieces(lists: pa.ChunkedArray, counterparts: Sequence[pa.ChunkedArray]) -> bool:
    """Whether each list is one transcript cut into words or segments, and not a choice of transcripts.

    `counterparts` are other transcripts of the same utterances: pieces are most like them once joined.
    Without any, pieces are known by being single words that are unlike each other.
    """
    rows = np.flatnonzero(pc.greater(pc.list_value_length(lists), 1).fill_null(False).to_numpy())
    rows = rows[:: max(1, len(rows) // _SAMPLE_ROWS)]
    sample = [[_start(entry) for entry in entries] for entries in lists.take(rows).to_pylist()]
    gains = [
        _likeness("".join(entries), other) - max(_likeness(entry, other) for entry in entries)
        for texts in counterparts
        for entries, other in zip(sample, map(_start, texts.take(rows).to_pylist()), strict=True)
        if other
    ]
    if gains:
        return fmean(gains) > 5
    are_words = [" " not in first + second and fuzz.ratio(first, second) < 50 for first, second, *_ in sample]
    return 2 * sum(are_words) > len(are_words)


def _likeness(text: str, other: str) -> float:
    return fuzz.ratio(text[:_COMPARED].replace(" ", ""), other.replace(" ", ""))


def _start(text: str | None) -> str:
    return (text or "")[:_COMPARED].strip().casefold()


def joined(lists: pa.ChunkedArray) -> pa.ChunkedArray:
    return cells.text(pc.binary_join(without_nulls(lists), " "))


def _written_lists(texts: pa.ChunkedArray) -> list[list[Any] | None] | None:
    """A CSV file holds a list as JSON or as Python prints it. `[noise]` is neither."""
    for part in (texts[:100], texts):
        if pc.all(pc.match_substring_regex(part, r"(?s)^(\[.*\])?$")).as_py() is False:
            return None
    try:
        rows = [parsed(text) if text else None for text in texts.to_pylist()]
    except ValueError, SyntaxError, TypeError, RecursionError, MemoryError:
        return None
    return rows if any(rows) and all(row is None or isinstance(row, list) for row in rows) else None


def parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return ast.literal_eval(re.sub(r"""(['"])\s+(['"])""", r"\1, \2", text))  # NumPy prints no commas


def _texts(entries: list[Any]) -> list[str | None]:
    """Entries with times are the pieces of one transcript, not alternatives."""
    texts = list(map(_text, entries))
    if isinstance(entries[0], dict) and _TIME_KEYS & {str(key).lower() for key in entries[0]}:
        return [" ".join(text.strip() for text in texts if text)]
    return texts


def _text(entry: Any) -> str | None:
    if isinstance(entry, dict):
        fields = {str(key).lower(): value for key, value in entry.items()}
        key = next((key for key in _TEXT_KEYS if key in fields), None)
        if key is None:
            raise KeyError(list(entry))
        entry = fields[key]
    elif isinstance(entry, list | tuple):  # a text with its score
        entry = next((part for part in entry if isinstance(part, str)), None)
    return None if entry is None else str(entry).encode(errors="replace").decode()
