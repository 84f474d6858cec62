"""Scores whole columns of transcripts, in batches of about equal work."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from misheard_ingest.notes import counted
from misheard_ingest.readers.cells import without_debris
from misheard_ingest.runtime.progress import progress
from misheard_ingest.scoring.batch import MODEL_SCHEMA, REFERENCE_SCHEMA, Batch, ScoredBatch, score_batch
from misheard_ingest.scoring.limits import MAX_CHARACTERS, TranscriptTooLongError
from misheard_ingest.scoring.normalizers import check_name
from misheard_ingest.workers import Workers

# Work is counted in characters to normalise; a core does some millions a second.
_WORK_PER_TEXT = 20
_CELLS_PER_CHARACTER = 10_000  # of the edit-distance table, filled in the time that one character takes
_BATCH_WORK = 300_000
_HEAVY_WORK = 12_000_000


@dataclass(frozen=True)
class Scores:
    """Tables with a row an utterance, in the order given, and remarks for the data summary."""

    references: pa.Table
    models: list[pa.Table]
    notes: tuple[str, ...] = ()


def score(
    references: pa.ChunkedArray,
    hypotheses: Sequence[pa.ChunkedArray],
    normalizer: str,
    workers: Workers,
    *,
    alternatives: bool = False,
) -> Scores:
    """Normalise the texts and align each model's with the references, row by row. A null text is empty.

    With `alternatives`, sclite's markup in a reference is resolved, for each hypothesis, to the reading with
    the fewest errors. Raises TranscriptError for a text that is too long or whose markup is broken.
    """
    check_name(normalizer)
    if any(len(column) != len(references) for column in hypotheses):
        raise ValueError("Each model needs one hypothesis for each reference.")
    columns = [_as_text(column) for column in (references, *hypotheses)]
    work = _work_per_row(columns)
    starts = np.unique((np.cumsum(work) - work) // _BATCH_WORK, return_index=True)[1].tolist()

    def batch(start: int, end: int) -> Batch:
        texts = [column[start:end].to_pylist() for column in columns]
        return Batch(start, texts[0], texts[1:], normalizer, alternatives)

    batches = (batch(start, end) for start, end in pairwise([*starts, len(references)]))
    scored: list[ScoredBatch] = []
    with progress("Scoring transcripts", len(references)) as advance:
        for result in workers.map(
            score_batch, batches, load="heavy" if work.sum() > _HEAVY_WORK else "light"
        ):
            scored.append(result)
            advance(result.references.num_rows)
    return Scores(
        pa.Table.from_batches([result.references for result in scored], REFERENCE_SCHEMA),
        [
            pa.Table.from_batches([result.models[model] for result in scored], MODEL_SCHEMA)
            for model in range(len(hypotheses))
        ],
        (*_notes(scored, normalizer, len(references)), *_apostrophe_notes(columns, normalizer)),
    )


def _as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return without_debris(column.cast(pa.large_string()).fill_null(""))


def _apostrophe_notes(columns: list[pa.ChunkedArray], normalizer: str) -> list[str]:
    if normalizer != "english":
        return []
    n = sum(pc.sum(pc.match_substring_regex(column, r"\w’\w"), min_count=0).as_py() for column in columns)
    note = (
        f"Curly apostrophes split a word in {counted(n, 'transcript')}, as in published rates: "
        "don’t does not match don't. Replace ’ with ' in the files to score them alike."
    )
    return [note] if n else []


def _work_per_row(columns: list[pa.ChunkedArray]) -> NDArray[np.int64]:
    lengths = [_checked_lengths(columns[0], None)]
    lengths += [_checked_lengths(column, model) for model, column in enumerate(columns[1:])]
    total: NDArray[np.int64] = np.sum(lengths, axis=0)
    cells = lengths[0] * (total - lengths[0])
    work: NDArray[np.int64] = total + _WORK_PER_TEXT * len(columns) + cells // _CELLS_PER_CHARACTER
    return work


def _checked_lengths(column: pa.ChunkedArray, model: int | None) -> NDArray[np.int64]:
    lengths = np.asarray(pc.utf8_length(column), np.int64)
    if len(too_long := np.flatnonzero(lengths > MAX_CHARACTERS)):
        row = int(too_long[0])
        problem = f"has {lengths[row]:,} characters; the limit is {MAX_CHARACTERS:,}. Split it into segments."
        raise TranscriptTooLongError(row, model, problem)
    return lengths


def _notes(scored: list[ScoredBatch], normalizer: str, n_rows: int) -> tuple[str, ...]:
    notes = []
    if n_unspaced := sum(result.n_unspaced for result in scored):
        notes.append(
            f"Scored by character: {n_unspaced:,} of {n_rows:,} references, written in a script without "
            "spaces. Each character of that script counts as one word in WER and n_words."
        )
    if normalizer == "english" and (n_other := sum(result.n_other_script for result in scored)):
        notes.append(
            f"Normalised with `basic` instead of `english`: {n_other:,} of {n_rows:,} references, which "
            "hold words in another script, and their hypotheses."
        )
    return tuple(notes)
