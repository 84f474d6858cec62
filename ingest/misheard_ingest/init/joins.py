"""Which file lists the utterances, and by which columns the others join it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from misheard_ingest.columns import vocabulary
from misheard_ingest.columns.attributes import is_row_index
from misheard_ingest.columns.column import Column
from misheard_ingest.columns.names import has_word, named
from misheard_ingest.columns.outputs import is_output
from misheard_ingest.columns.speakers import ids_of
from misheard_ingest.corpus.join_check import Side, checked_rows
from misheard_ingest.errors import InputError, some
from misheard_ingest.init.id_columns import (
    check_named_id,
    counts_rows,
    id_candidates,
    is_key,
    is_speaker,
    named_ids,
)
from misheard_ingest.init.proposal import Input, Joined
from misheard_ingest.init.ranking import likeness_to_test_set
from misheard_ingest.readers import ROW_NUMBER, lines
from misheard_ingest.readers.ids import match_ids, matching_rows

_BY_ORDER = 0.1  # the worth of a join by the rows' order, against one by id
_CONTRADICTED = 0.01  # the worth of a join under which the texts are unrelated


@dataclass(frozen=True)
class Joins:
    utterances: Joined
    others: list[Joined]
    strangers: list[Input]
    """The files that share no id with the utterances."""


def join_files(inputs: Sequence[Input]) -> Joins:
    candidates = cache(id_candidates)
    likeness = {file: likeness_to_test_set(file) for file in inputs}
    ranked = sorted(inputs, key=lambda file: (likeness[file], len(file.source.table)), reverse=True)
    rivals = [file for file in ranked if likeness[file] >= likeness[ranked[0]] - 1]
    check_named_id(ranked[0])
    first = _best_joins(ranked[0], inputs, candidates)
    # A corpus comes with several splits: the right one is the one that the other files are about.
    splits = [
        file
        for file in rivals[1:]
        if file in first.strangers
        or (len(file.columns) > 2 and file.columns.keys() == ranked[0].columns.keys())
    ]
    is_settled = not first.strangers and all(joined.file in rivals for joined in first.others)
    choices = [first, *(_best_joins(file, inputs, candidates) for file in splits if not is_settled)]
    return max(
        choices,
        key=lambda joins: (
            sum(_fit(joins.utterances, joined) for joined in joins.others if joined.file not in rivals),
            len(joins.others),
        ),
    )


def _best_joins(file: Input, inputs: Sequence[Input], candidates: Callable[[Input], list[str]]) -> Joins:
    """With the id by which the other files fit it best."""
    fits = []
    for key in (*candidates(file), ROW_NUMBER):
        own = Joined(file, key, np.arange(len(file.source.table)))
        found = {other: _join(own, other, candidates(other)) for other in inputs if other is not file}
        others = [joined for joined in found.values() if joined]
        joins = Joins(
            own,
            [_mended(own, joined) for joined in others],
            [other for other, joined in found.items() if not joined],
        )
        fits.append((sum(_fit(own, joined) for joined in others), joins))
        if fits[-1][0] == len(found):
            break
    return max(fits, key=lambda each: each[0])[1]


def _join(utterances: Joined, file: Input, keys: Sequence[str]) -> Joined | None:
    if utterances.key == ROW_NUMBER:
        return _join_without_ids(utterances, file)
    ids = utterances.file.source.categories(utterances.key)
    best, best_fit = None, 0.0
    for key in sorted(keys, key=lambda key: key != utterances.key):
        if is_row_index(key) != is_row_index(utterances.key) and counts_rows(file.columns[key]):
            continue  # any two runs of small numbers overlap
        if is_speaker(file, key) != is_speaker(utterances.file, utterances.key):
            continue
        joined = Joined(file, key, matching_rows(ids, file.source.categories(key)))
        if (fit := _fit(utterances, joined)) > best_fit:
            best, best_fit = joined, fit
        if best_fit >= min(1, len(file.source.table) / len(ids)):
            break
    return best


def _join_without_ids(utterances: Joined, file: Input) -> Joined | None:
    """By the file's own references, or else by order where the texts bear that out."""
    if named_ids(file) and named_ids(utterances.file):
        return None  # they are meant to match
    n_rows = len(file.source.table)
    by_order = Joined(file, ROW_NUMBER, np.where(utterances.rows < n_rows, utterances.rows, -1))
    if lines.LAYOUT in (file.source.layout, utterances.file.source.layout):
        # The last lines may be blank. The trial run says so where they are lacking.
        is_as_long = abs(n_rows - len(utterances.rows)) <= max(1, n_rows / 10)
        return by_order if is_as_long else None
    joined = _mended(utterances, by_order)
    is_plausible = n_rows == len(utterances.rows) or _shared_reference(utterances.file, file)
    return joined if is_plausible and texts_agree(utterances, joined) else None


def _mended(utterances: Joined, joined: Joined) -> Joined:
    """With the rows that a run will use, where a model's own references contradict its ids."""
    name = _shared_reference(utterances.file, joined.file)
    if name is None:
        return joined
    sides = (Side(each.file.source.name, each.file.source.text(name), None) for each in (utterances, joined))
    try:
        rows, _ = checked_rows("", joined.rows, pa.chunked_array([utterances.rows]), *sides)
    except InputError:  # the trial run reports it, unless durations settle it
        return joined
    return replace(joined, rows=rows)


def _shared_reference(test_set: Input, file: Input) -> str | None:
    names = named(file.columns, vocabulary.REFERENCE) if any(map(is_output, file.columns)) else []
    pairs = [(file.columns[name], test_set.columns[name]) for name in names if name in test_set.columns]
    return next(
        (pair[0].name for pair in pairs if all(each.is_prose and not each.is_nested for each in pair)), None
    )


def _is_counted(joined: Joined) -> bool:
    return joined.key == ROW_NUMBER or counts_rows(joined.file.columns[joined.key])


def is_by_order(utterances: Joined, joined: Joined) -> bool:
    """Whether only the order of its rows ties the file to the utterances."""
    return _is_counted(joined) and not _shared_reference(utterances.file, joined.file)


def _fit(utterances: Joined, joined: Joined) -> float:
    share = joined.n_matched / len(joined.rows) * (_BY_ORDER if _is_counted(joined) else 1)
    return share * _CONTRADICTED if share and texts_agree(utterances, joined) is False else share


def texts_agree(utterances: Joined, joined: Joined) -> bool | None:
    """Whether some text in the file follows one of the utterances', row by row. None if either has none."""
    own, theirs = (
        [column for name, column in each.columns.items() if name != each.key and _is_speech(column)]
        for each in (utterances, joined)
    )
    return any(column.follows(other) for column in theirs for other in own) if own and theirs else None


def _is_speech(column: Column) -> bool:
    return (
        column.is_prose and len(column.counts) > 1 and not has_word(column.name, vocabulary.ATTRIBUTE_WORDS)
    )


def join_by_speaker(speakers: pa.ChunkedArray, file: Input) -> Joined | None:
    """By the column, whatever its name, that names most of the speakers once each."""
    named_first = ids_of(list(file.columns.values()), (*vocabulary.SPEAKER, *vocabulary.PERSON, ""))
    distinct = pa.chunked_array([pc.unique(speakers.drop_null())])
    for column in dict.fromkeys([*named_first, *file.columns.values()]):
        if is_key(column, is_likely=True):
            rows = matching_rows(distinct, file.source.categories(column.name))
            if np.mean(rows >= 0) > (0 if column in named_first else 0.5):
                positions = pc.index_in(speakers, distinct.chunk(0)).fill_null(-1).to_numpy()
                return Joined(file, column.name, np.append(rows, -1)[positions], by="speaker")
    return None


def explain_no_join(utterances: Joined, file: Input) -> None:
    """Raise the error that tells why a file cannot be joined to the utterances."""
    check_named_id(file)
    source, keys = utterances.file.source, id_candidates(file)
    if utterances.key == ROW_NUMBER or not keys:
        lacking = source.name if utterances.key == ROW_NUMBER else file.source.name
        raise InputError(
            f"{some([source.name, file.source.name])} cannot be joined: {lacking} has no column that "
            "names each utterance once, and their rows do not line up. Give both files an `id` column."
        )
    match_ids(source.categories(utterances.key), source, file.source.categories(keys[0]), file.source)
