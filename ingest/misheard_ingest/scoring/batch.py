"""Scores one batch of utterances for every model. This is what a worker runs."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pyarrow as pa

from misheard_ingest.scoring.alignment import Tokens, character_errors, is_runaway
from misheard_ingest.scoring.alternatives import MarkupError
from misheard_ingest.scoring.languages.scripts import has_unspaced
from misheard_ingest.scoring.limits import TranscriptError
from misheard_ingest.scoring.reference import Reference
from misheard_ingest.scoring.text.normalizers import judged_language
from misheard_ingest.scoring.text.replacing import replacer

REFERENCE_SCHEMA = pa.schema(
    {"normalized_reference": pa.string(), "n_words": pa.int32(), "n_characters": pa.int32()}
)
MODEL_SCHEMA = pa.schema(
    {
        "scored_reference": pa.string(),
        "normalized_hypothesis": pa.string(),
        "reference_words": pa.int32(),
        "hypothesis_words": pa.int32(),
        "substitutions": pa.int32(),
        "deletions": pa.int32(),
        "insertions": pa.int32(),
        "reference_characters": pa.int32(),
        "character_errors": pa.int32(),
        "alignment": pa.string(),
        "is_empty": pa.bool_(),
        "is_runaway": pa.bool_(),
    }
)

_Row = tuple[object, ...]


@dataclass(frozen=True)
class Settings:
    normalizer: str
    usual_language: str
    alternatives: bool
    replace: Mapping[str, str]


@dataclass(frozen=True)
class Batch:
    first_row: int
    references: list[str]
    other_references: list[list[str | None] | None]
    languages: list[str | None]  # where stated
    hypotheses: list[list[str]]  # a list a model
    settings: Settings


@dataclass(frozen=True)
class ScoredBatch:
    references: pa.RecordBatch
    models: list[pa.RecordBatch]
    n_unspaced: int
    judged_languages: Counter[str]


def score_batch(batch: Batch) -> ScoredBatch:
    settings = batch.settings
    replaced = replacer(settings.replace)
    reference_rows: list[_Row] = []
    model_rows: list[list[_Row]] = [[] for _ in batch.hypotheses]
    models = list(zip(batch.hypotheses, model_rows, strict=True))
    judged = []
    for row, text in enumerate(batch.references):
        # The reference alone decides, so that what one model writes cannot change how it is scored.
        language = batch.languages[row]
        if language is None:
            language = judged_language(text, settings.normalizer, settings.usual_language)
            judged.append(language)
        texts = [replaced(text)]
        if others := batch.other_references[row]:
            texts += [replaced(other) for other in others if other and other.strip()]
        try:
            reference = Reference(texts, settings.normalizer, language, settings.alternatives)
            first = reference.first
            reference_rows.append((first.text, len(first.words), len(first.characters)))
            for hypotheses, rows in models:
                rows.append(_model_row(first, *reference.compare(replaced(hypotheses[row]))))
        except MarkupError as error:
            raise TranscriptError(batch.first_row + row, None, str(error)) from None
    return ScoredBatch(
        _columns(reference_rows, REFERENCE_SCHEMA),
        [_columns(rows, MODEL_SCHEMA) for rows in model_rows],
        sum(map(has_unspaced, batch.references)),
        Counter(judged),
    )


def _model_row(reference: Tokens, scored: Tokens, hypothesis: Tokens, alignment: str) -> _Row:
    return (
        None if scored.text == reference.text else scored.text,
        hypothesis.text,
        len(scored.words),
        len(hypothesis.words),
        alignment.count("S"),
        alignment.count("D"),
        alignment.count("I"),
        len(scored.characters),
        character_errors(scored.characters, hypothesis.characters),
        alignment,
        not any(map(str.isalnum, hypothesis.text)),  # Whisper's rules leave "." of "..."
        is_runaway(scored, hypothesis, alignment),
    )


def _columns(rows: Sequence[_Row], schema: pa.Schema) -> pa.RecordBatch:
    return pa.record_batch(list(zip(*rows, strict=True)), schema=schema)
