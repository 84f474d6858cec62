"""Settles a study's metrics against what its models give."""

from typing import Any

import pyarrow.compute as pc

from misheard_ingest.corpus.assembly import Corpus
from misheard_ingest.corpus.outputs import Output
from misheard_ingest.corpus.recordings.outputs import voice_column
from misheard_ingest.errors import InputError, suggest
from misheard_ingest.study.metrics import Metric, Need
from misheard_ingest.study.settings import Study

# For each need: the output columns, of which a model must have one, and the study keys that give them.
_NEEDS: dict[Need, tuple[set[str], str]] = {
    "outcome": ({"is_correct", "predicted_labels"}, "`correct` or `predicted_label`"),
    "labels": ({"predicted_labels"}, "`predicted_label`"),
    "ranking": ({"ranked_labels"}, "`ranked_labels`, its guesses from best to worst"),
    "slots": ({"predicted_entities"}, "`predicted_entities`"),
    "transcripts": ({"hypothesis"}, "`hypothesis`"),
    "speakers": ({"hypothesis"}, "`hypothesis`"),
    "estimates": ({"hypothesis"}, "`hypothesis`"),
}


def choose_metrics(study: Study, corpus: Corpus) -> list[Metric]:
    metrics = study.metrics or list(map(Metric.model_validate, _default_metrics(study, corpus)))
    for metric in metrics:
        for name, output in corpus.outputs.items():
            _check_model(study, metric, name, output)
        if metric.needs == "transcripts" and not corpus.has("reference"):
            raise InputError(f"{study.name}: {metric.name} needs utterances.reference, the reference column.")
        if metric.kind == "term_error_rate" and not study.terms:
            raise InputError(
                f"{study.name}: {metric.name} needs `terms`, a file with a word or phrase a line."
            )
        if metric.needs == "speakers" and not corpus.files.role("speaker"):
            raise InputError(f"{study.name}: {metric.name} needs utterances.speaker, the speakers' column.")
    return metrics


def metric_row(study: Study, corpus: Corpus, metric: Metric) -> dict[str, Any]:
    """The metric as raw.metrics holds it."""
    slot, label = _class_of(study, corpus, metric, metric.label) if metric.label else (None, None)
    return {
        "metric": metric.name,
        "kind": metric.kind,
        "higher_is_better": metric.higher_is_better,
        "target_label": label,
        "slot": slot,
        "top_n": metric.top_n,
    }


def _default_metrics(study: Study, corpus: Corpus) -> list[str]:
    outputs = [output.columns.keys() - {"confidence"} for output in corpus.outputs.values()]
    of_slots = ["slot_f1", "slu_f1"] if all("predicted_entities" in each for each in outputs) else []
    if {"predicted_entities"} in outputs:
        return of_slots or ["slot_f1"]
    first = _default_metric(study, corpus)
    return [first, *(["term_error_rate"] if study.terms and first == "wer" else []), *of_slots]


def _default_metric(study: Study, corpus: Corpus) -> str:
    if not any("hypothesis" in output.columns for output in corpus.outputs.values()):
        return "accuracy"
    if not corpus.has("reference"):
        if not corpus.has("audio_path"):
            raise InputError(
                f"{study.name}: scoring transcripts needs utterances.reference. Name the column."
            )
        return "estimated_wer"
    return "estimated_wer" if corpus.estimates_blanks else "wer"


def _check_model(study: Study, metric: Metric, name: str, output: Output) -> None:
    if metric.needs == "column":
        return
    columns, keys = _NEEDS[metric.needs]
    if not columns & output.columns.keys():
        raise InputError(
            f"{study.name}: for the metric {metric.name}, the model {name!r} needs {keys}. "
            "Add that, or change `metrics`."
        )
    if metric.needs == "speakers" and not (output.whole and voice_column(output.whole.pieces)):
        raise InputError(
            f"{study.name}: for {metric.name}, the model {name!r} needs `recording` and `speaker`: words or "
            "segments that say who spoke. Add them, or change `metrics`."
        )
    if metric.needs == "estimates" and output.whole:
        raise InputError(
            f"{study.name}: {metric.name} needs a transcript for each utterance, which {name!r} lacks."
        )
    if metric.top_n:
        guesses = pc.max(pc.list_value_length(output.columns["ranked_labels"])).as_py()
        if guesses < metric.top_n:
            raise InputError(
                f"{study.name}: {metric.name} needs {metric.top_n} guesses, but {name!r} ranks {guesses}."
            )


def _class_of(study: Study, corpus: Corpus, metric: Metric, label: str) -> tuple[int, str]:
    """Which of the label columns, counted from 1, holds the metric's class, and how it spells it."""
    columns = study.utterances.label
    if metric.slot and metric.slot not in columns:
        raise InputError(f"{study.name}: there is no slot {metric.slot!r}. {suggest(metric.slot, columns)}")
    slots = {
        column: corpus.slots[columns.index(column)] for column in ([metric.slot] if metric.slot else columns)
    }
    holders = [column for column, slot in slots.items() if label in slot.classes]
    holders = holders or [column for column, slot in slots.items() if slot.respelled(label) in slot.classes]
    if not holders:
        choices = suggest(label, [each for slot in slots.values() for each in slot.classes])
        raise InputError(
            f"{study.name}: {metric.name}: no utterance has the label {metric.label!r}. {choices}"
        )
    if len(holders) > 1:
        raise InputError(
            f"{study.name}: {metric.label!r} is a class of {' and '.join(holders)}. "
            f"Say which: {{{metric.kind}: {metric.label}, slot: {holders[0]}}}."
        )
    return columns.index(holders[0]) + 1, slots[holders[0]].respelled(label)
