"""Scores whole columns of transcripts, in batches of about equal work."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from misheard_ingest.debris import without_debris
from misheard_ingest.errors import InputError
from misheard_ingest.runtime.progress import progress
from misheard_ingest.scoring.batch import (
    Batch,
    ScoredBatch,
    Settings,
    score_batch,
)
from misheard_ingest.scoring.languages.codes import UNKNOWN, language_code
from misheard_ingest.scoring.languages.detection import Usual, language_of, usual_in
from misheard_ingest.scoring.limits import MAX_CHARACTERS, TranscriptTooLongError
from misheard_ingest.scoring.tables import MODEL_SCHEMA, REFERENCE_SCHEMA
from misheard_ingest.scoring.text.markup import speech_of
from misheard_ingest.scoring.text.normalizers import check_name
from misheard_ingest.workers import Workers

# Work is counted in characters to normalise; a core does some millions a second.
_WORK_PER_TEXT = 20
_CELLS_PER_CHARACTER = 10_000  # of the edit-distance table, filled in the time that one character takes
_BATCH_WORK = 300_000
_HEAVY_WORK = 12_000_000
_SAMPLE_ROWS = 1_000


@dataclass(frozen=True)
class Scores:
    """Tables with a row an utterance, in the order given, and remarks for the data summary."""

    references: pa.Table
    models: list[pa.Table]
    notes: tuple[str, ...] = ()


def choose_normalizer(references: pa.ChunkedArray, setting: str | None, language: str | None = None) -> str:
    """The setting, or else `english` if any of a sample of the references is English, or else `basic`."""
    if setting is not None:
        check_name(setting)
        return setting
    if language is not None:
        return "english" if _stated(language) == "en" else "basic"
    texts = _sample(references)
    usual = usual_in(texts)
    return (
        "english"
        if usual.language == "en" or any(language_of(text, usual) == "en" for text in texts)
        else "basic"
    )


def score(
    references: pa.ChunkedArray,
    hypotheses: Sequence[pa.ChunkedArray],
    normalizer: str,
    workers: Workers,
    *,
    alternatives: bool = False,
    language: str | None = None,
    languages: pa.ChunkedArray | None = None,
    other_references: pa.ChunkedArray | None = None,
    replace: Mapping[str, str] | None = None,
) -> Scores:
    """Normalise the texts and align each model's with the references, row by row. A null text is empty.

    A row's language is its value in `languages`, or else `language`, or else is judged from its reference.
    Each hypothesis is scored against the closest of its reference, its list of `other_references` and, with
    `alternatives`, the readings of sclite's markup in them. `replace` is applied to every text first.
    Raises TranscriptError for a text that is too long or whose markup is broken.
    """
    check_name(normalizer)
    if any(len(column) != len(references) for column in hypotheses):
        raise ValueError("Each model needs one hypothesis for each reference.")
    columns = [_as_text(column) for column in (references, *hypotheses)]
    work = _work_per_row(columns)
    starts = np.unique((np.cumsum(work) - work) // _BATCH_WORK, return_index=True)[1].tolist()
    stated = None if language is None else _stated(language)
    settings = Settings(
        normalizer, usual_of(columns[0], normalizer, language), alternatives, dict(replace or {})
    )

    def batch(start: int, end: int) -> Batch:
        texts = [column[start:end].to_pylist() for column in columns]
        others: list[list[str | None] | None] = [None] * (end - start)
        if other_references is not None:
            others = other_references[start:end].to_pylist()
        codes = [stated] * (end - start)
        if languages is not None:
            codes = [
                language_code(value) or stated for value in languages[start:end].cast(pa.string()).to_pylist()
            ]
        return Batch(start, texts[0], others, codes, texts[1:], settings)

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
        _notes(scored, len(references)),
    )


def usual_of(references: pa.ChunkedArray, normalizer: str, language: str | None) -> Usual:
    """What to assume of a reference that does not show its language."""
    usual = Usual() if language or normalizer == "none" else usual_in(_sample(references))
    return Usual() if usual.language == UNKNOWN and normalizer != "basic" else usual  # names or jargon


def _as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return without_debris(column.cast(pa.large_string()).fill_null(""))


def _stated(language: str) -> str:
    code = language_code(language)
    if code is None:
        raise InputError(
            f"`language: {language}` names no language. Give a code such as de or pt-BR, or remove it."
        )
    return code


def _sample(references: pa.ChunkedArray) -> list[str]:
    texts = references.cast(pa.large_string()).drop_null()
    if len(texts) > _SAMPLE_ROWS:
        texts = texts.take(sorted(random.Random(0).sample(range(len(texts)), _SAMPLE_ROWS)))
    starts = map(speech_of, pc.utf8_slice_codeunits(texts, 0, 1_000).to_pylist())
    return [text for text in starts if text.strip()]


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


def _notes(scored: list[ScoredBatch], n_rows: int) -> tuple[str, ...]:
    notes = []
    if n_unspaced := sum(result.n_unspaced for result in scored):
        notes.append(
            f"Scored by character: {n_unspaced:,} of {n_rows:,} references, written in a script without "
            "spaces. Each character of that script counts as one word in WER and n_words."
        )
    judged = sum((result.judged_languages for result in scored), Counter[str]())
    if judged.keys() - {"en"}:
        counts = (f"{'unknown' if code == UNKNOWN else code} {n:,}" for code, n in judged.most_common())
        notes.append(
            f"Languages judged from the references, each scored by its own rules: {', '.join(counts)}. "
            "Set `language` if that is wrong."
        )
    return tuple(notes)
