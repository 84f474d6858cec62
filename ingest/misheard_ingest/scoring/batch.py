"""Scores one batch of utterances for every model. This is what a worker runs."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import pyarrow as pa

from misheard_ingest.scoring.alternatives import MarkupError
from misheard_ingest.scoring.languages.detection import Usual
from misheard_ingest.scoring.languages.scripts import has_unspaced
from misheard_ingest.scoring.limits import TranscriptError
from misheard_ingest.scoring.reference import Reference
from misheard_ingest.scoring.tables import ModelRows, ReferenceRows
from misheard_ingest.scoring.text.normalizers import judged_language
from misheard_ingest.scoring.text.replacing import replacer


@dataclass(frozen=True)
class Settings:
    normalizer: str
    usual: Usual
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
    reference_rows = ReferenceRows()
    model_rows = [ModelRows() for _ in batch.hypotheses]
    models = list(zip(batch.hypotheses, model_rows, strict=True))
    judged = []
    for row, text in enumerate(batch.references):
        # The reference alone decides, so that what one model writes cannot change how it is scored.
        language = batch.languages[row]
        if language is None:
            language = judged_language(text, settings.normalizer, settings.usual)
            judged.append(language)
        texts = [replaced(text)]
        if others := batch.other_references[row]:
            texts += [replaced(other) for other in others if other and other.strip()]
        try:
            reference = Reference(texts, settings.normalizer, language, settings.alternatives)
            reference_rows.add(reference.first)
            for hypotheses, rows in models:
                rows.add(reference.first, reference.compare(replaced(hypotheses[row])))
        except MarkupError as error:
            raise TranscriptError(batch.first_row + row, None, str(error)) from None
    return ScoredBatch(
        reference_rows.table(),
        [rows.table() for rows in model_rows],
        sum(map(has_unspaced, batch.references)),
        Counter(judged),
    )
