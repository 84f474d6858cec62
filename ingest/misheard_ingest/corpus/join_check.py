"""Checks a join by id against the references that a model's file holds, and mends it where they can."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz import fuzz, process

from misheard_ingest.corpus.joins import Joined
from misheard_ingest.errors import InputError, some
from misheard_ingest.notes import Note, counted
from misheard_ingest.readers.ids import Rows, unambiguous_rows

_MANY = 0.25  # more disagreement than corrected references would cause
_FEW_TIES = 0.05
_SAMPLE_ROWS = 1000
_SENTENCE_BYTES = 15
_UNLIKE = 55  # out of 100: unrelated sentences score about 40, and one sentence written two ways over 70


@dataclass(frozen=True)
class Side:
    """One file's references, and the durations that tell equal references apart."""

    name: str
    references: pa.ChunkedArray
    durations: pa.ChunkedArray | None


def checked_rows(
    model: str, rows: Rows, ids: pa.ChunkedArray, own: Side, other: Side
) -> tuple[Rows, list[Note]]:
    """`rows` gives each utterance's row of the model's file, or -1. The result is the same, mended."""
    if not _differing(own.references, other.references, rows).any():
        return rows, []
    keys, other_keys = _letters(own.references), _letters(other.references)
    n_compared = int(pc.equal(keys, _taken(other_keys, rows)).is_valid().to_numpy().sum())
    many = max(1, _MANY * n_compared)
    differing = _differing(keys, other_keys, rows)
    n_displaced = int((differing & pc.is_in(_taken(other_keys, rows), keys).to_numpy()).sum())

    def refusal(differing: np.ndarray, cause: str) -> InputError:
        first = int(differing.argmax())
        return InputError(
            f"{other.name}: its references contradict {own.name} for {counted(int(differing.sum()), 'id')}, "
            f"{cause}. {ids[first].as_py()!r} is {some([other.references[rows[first]]])}, not "
            f"{some([own.references[first]])}. Give both files the same ids, or remove that column if it "
            "holds no references."
        )

    if n_displaced > many:
        by_reference, n_tied = _paired(keys, own, other_keys, other)
        if n_tied > _FEW_TIES * len(keys):
            raise refusal(differing, "and they repeat too much to match on")
        mended = by_reference
    else:
        by_reference = unambiguous_rows(keys, other_keys)
        by_reference[keys.is_null().to_numpy() | ~(differing | (rows < 0))] = -1
        is_taken = np.isin(rows, by_reference[by_reference >= 0])
        mended, n_tied = np.where((by_reference >= 0) | is_taken, by_reference, rows), 0

    notes = []
    if n := int(((mended != rows) & (mended >= 0)).sum()):
        text = f"{counted(n, 'row')} matched by reference, as the file's own references contradict its ids"
        text += f"; {n_tied:,} with equal references were paired in order" if n_tied else ""
        notes.append(Note("matched", model, n, text, True))
    if n := int((unlike := _unlike(keys, other_keys, mended)).sum()):
        if n > many:
            raise refusal(unlike, "so it may be another test set")
        example = ids[int(unlike.argmax())].as_py()
        text = f"{other.name} has quite another reference for {counted(n, 'utterance')}, such as {example!r}"
        notes.append(Note("matched", model, n, text, True))
    return mended, notes


def are_same_sentences(own: Side, other: Side) -> bool:
    """Whether nearly all of the other's texts are references of the test set, in whatever order."""
    sample = _letters(other.references[:_SAMPLE_ROWS].drop_null())
    return bool((pc.mean(pc.is_in(sample, _letters(own.references))).as_py() or 0) >= 0.9)


def rows_by_reference(own: Side, other: Side) -> Rows | None:
    """For a file without ids. None where its references cannot tell the utterances apart."""
    keys, other_keys = _letters(own.references), _letters(other.references)
    if keys.equals(other_keys):
        return np.arange(len(keys))
    rows, n_tied = _paired(keys, own, other_keys, other)
    return rows if (rows >= 0).any() and n_tied <= _FEW_TIES * len(keys) else None


def check_labels(ids: pa.ChunkedArray, own: Joined, other: Joined, column: str) -> None:
    """Labels repeat too much to mend a join, but they can show that it is wrong."""
    if own.lists(column) is not None or other.lists(column) is not None:
        return
    labels, other_labels = (pc.utf8_lower(side.categories(column)) for side in (own, other))
    is_comparable = pc.is_in(other_labels, pc.unique(labels).drop_null())
    differing = pc.and_(is_comparable, pc.not_equal(labels, other_labels)).fill_null(False).to_numpy()
    if differing.sum() > max(1, _MANY * (len(labels) - other_labels.null_count)):
        raise InputError(
            f"{other.source.name}: its column {column!r} contradicts the true labels of {own.source.name} "
            f"for {counted(int(differing.sum()), 'id')}: {some(ids.filter(differing))}. Give both files the "
            "same ids, or remove that column if it holds no true labels."
        )


def check_outputs(
    name: str, outputs: pa.ChunkedArray, own_name: str, references: pa.ChunkedArray, ids: pa.ChunkedArray
) -> None:
    """No model writes out, word for word, a sentence that only another utterance has."""
    sample = np.arange(0, len(ids), max(1, len(ids) // _SAMPLE_ROWS))
    heard, said = (_letters(side.take(sample)) for side in (outputs, references))
    is_unlike = _unlike(said, heard, np.arange(len(sample)))
    many = max(4, _FEW_TIES * len(sample), pc.sum(pc.equal(heard, said)).as_py() or 0)
    if is_unlike.sum() <= many:
        return
    is_sentence = pc.greater_equal(pc.binary_length(heard), _SENTENCE_BYTES).fill_null(False).to_numpy()
    is_displaced = is_unlike & is_sentence & (unambiguous_rows(heard, _letters(references)) >= 0)
    if is_displaced.sum() > many:
        raise InputError(
            f"{name}: its ids do not seem to be those of {own_name}. Many of its transcripts are, word for "
            f"word, what another utterance says, as for {some(ids.take(sample[is_displaced][:3]))}. "
            "Give both files the same ids, or add the references to this one, to be matched on."
        )


def _taken(values: pa.ChunkedArray, rows: Rows) -> pa.ChunkedArray:
    return values.take(pa.array(rows, mask=rows < 0))


def _differing(own: pa.ChunkedArray, other: pa.ChunkedArray, rows: Rows) -> np.ndarray:
    return np.asarray(pc.not_equal(own, _taken(other, rows)).fill_null(False).to_numpy())


def _letters(references: pa.ChunkedArray) -> pa.ChunkedArray:
    """Tools often save a reference without its case and punctuation."""
    return pc.replace_substring_regex(pc.utf8_lower(references), r"[^\pL\pN\pM]+", "")


def _unlike(keys: pa.ChunkedArray, other_keys: pa.ChunkedArray, rows: Rows) -> np.ndarray:
    unlike = _differing(keys, other_keys, rows)
    # A number in figures shares no letter with the same number in words.
    has_figures = [pc.match_substring_regex(side, r"\d") for side in (keys, _taken(other_keys, rows))]
    unlike = np.asarray(unlike & pc.equal(*has_figures).fill_null(False).to_numpy())
    if unlike.any():
        pairs = keys.filter(unlike).to_pylist(), other_keys.take(rows[unlike]).to_pylist()
        unlike[unlike] = process.cpdist(*pairs, scorer=fuzz.ratio) < _UNLIKE
    return unlike


def _paired(keys: pa.ChunkedArray, own: Side, other_keys: pa.ChunkedArray, other: Side) -> tuple[Rows, int]:
    """Rows of equal reference are paired from shortest to longest. Also how many that leaves to chance."""
    is_timed = own.durations is not None and other.durations is not None
    known = pc.unique(keys.fill_null(""))
    ranked, n_tied = [], 0
    for side_keys, side in ((other_keys, other), (keys, own)):
        codes = pc.index_in(side_keys.fill_null(""), known).fill_null(-1).to_numpy().astype(np.int64)
        seconds = np.zeros(len(codes))
        if is_timed and side.durations is not None:
            seconds = side.durations.fill_null(0).to_numpy()
        order = np.lexsort((seconds, codes))
        ranks = np.empty(len(codes), np.int64)
        ranks[order] = np.arange(len(codes)) - np.searchsorted(codes[order], codes[order])
        ranked.append(pa.chunked_array([codes << 32 | ranks]))
        n_tied = int(((np.diff(codes[order]) == 0) & (np.diff(seconds[order]) == 0)).sum())
    return unambiguous_rows(ranked[1], ranked[0]), n_tied
