"""Writes the metrics whose terms SQL cannot work out: those of slots, entities and listed terms."""

import numpy as np
import pyarrow as pa

from misheard_ingest.corpus.assembly import Corpus
from misheard_ingest.corpus.transcripts import Transcripts
from misheard_ingest.notes import Note
from misheard_ingest.raw.tables import RawTables
from misheard_ingest.study.metrics import Metric
from misheard_ingest.study.settings import Study


def write_ratio_terms(
    raw: RawTables, study: Study, corpus: Corpus, metrics: list[Metric], transcripts: Transcripts
) -> list[Note]:
    notes: list[Note] = []
    if not (study.terms or corpus.has("entities") or any(metric.entity for metric in metrics)):
        return notes
    from misheard_ingest.corpus.entity_scores import Aligned, entity_terms, term_scores
    from misheard_ingest.corpus.slot_scores import covered, score_slots

    model_ids = {name: number for number, name in enumerate(corpus.outputs, 1)}
    metric_ids = {metric.name: number for number, metric in enumerate(metrics, 1)}

    def add(model: str, metric: str, terms: list[tuple[float, float]]) -> None:
        if metric in metric_ids:
            _add_terms(raw, terms, covered(corpus, model), model_ids[model], metric_ids[metric])

    for model, scores in score_slots(corpus).items():
        raw.add_rows("slot_pairs", [row | {"model_id": model_ids[model]} for row in scores.pairs])
        for name, terms in scores.terms.items():
            add(model, name, terms)
    of_entities = [metric for metric in metrics if metric.entity]
    if transcripts.models and (study.terms or of_entities):
        aligned = Aligned(study, corpus, transcripts)
        for metric in of_entities:
            for model, terms in entity_terms(aligned, metric, notes).items():
                add(model, metric.name, terms)
        for model, (terms, rows) in term_scores(aligned, study.terms, notes).items() if study.terms else ():
            raw.add_rows("term_outcomes", [row | {"model_id": model_ids[model]} for row in rows])
            add(model, "term_error_rate", terms)
    return notes


def _add_terms(
    raw: RawTables, terms: list[tuple[float, float]], is_covered: np.ndarray, model_id: int, metric_id: int
) -> None:
    """`terms` has a metric's numerator and denominator for each utterance in turn."""
    rows = np.flatnonzero(is_covered)
    numerators, denominators = np.array(terms, float)[rows].T
    ids = {"model_id": np.full_like(rows, model_id), "metric_id": np.full_like(rows, metric_id)}
    columns = {"utterance_index": rows, "measurement": numerators, "weight": denominators}
    raw.add_table("measurements", pa.table(ids | columns))
