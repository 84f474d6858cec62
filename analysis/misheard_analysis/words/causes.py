"""The rows of `int_error_causes`: each model's kinds of error, and the phrases found for any model."""

import re
from collections import Counter
from collections.abc import Iterator
from importlib import import_module
from typing import Any

import numpy as np
import pyarrow as pa

from misheard_analysis.threads import in_parallel
from misheard_analysis.words.findings import Finding, Search
from misheard_analysis.words.kinds import Kind, kinds_of
from misheard_analysis.words.phrases import SIDES, Side, WrongWords
from misheard_analysis.words.reading import Transcripts
from misheard_analysis.words.units import Units

Row = dict[str, Any]
_SCHEMA = pa.schema(
    {
        "model_id": pa.int32(),
        **dict.fromkeys(["kind", "phrase", "error_kind", "example", "written_over"], pa.string()),
        **dict.fromkeys(["n_errors", "n_times", "n_speakers"], pa.int64()),
        **dict.fromkeys(["example_share", "expected_times", "p_adjusted"], pa.float64()),
        "is_significant": pa.bool_(),
        "utterance_indexes": pa.list_(pa.int32()),
        "utterance_errors": pa.list_(pa.int32()),
    }
)
_TAG = re.compile(r"<[^<>]*>|\[[^\[\]]*\]|\([^()]*\)|\{[^{}]*\}")
_MIN_SHARE_OF_SOUNDS = 0.1
_MODELS_AT_ONCE = 4  # each holds arrays as long as all the references


def causes_table(study: Transcripts) -> pa.Table:
    if not study.outputs:
        return _SCHEMA.empty_table()
    import_module("misheard_ingest.scoring")  # threads that raced to load it would deadlock
    units = Units(study)
    models = list(
        in_parallel(lambda model_id: _Model(study, model_id, units), study.outputs, _MODELS_AT_ONCE)
    )
    # Every model is counted on every confirmed phrase, so that two can be compared on it.
    confirmed = [key for model in models for key, found in model.findings.items() if found.is_significant]
    rows = [row for model in models for row in (*model.kind_rows(), *model.phrase_rows(confirmed))]
    return pa.Table.from_pylist(rows, _SCHEMA)


class _Model:
    def __init__(self, study: Transcripts, model_id: int, units: Units) -> None:
        errors = study.outputs[model_id].errors
        self._study, self._model_id, self._errors, self._units = study, model_id, errors, units
        self._kinds, self._dictated = kinds_of(study.outputs[model_id], study.vocabulary)
        self._wrong = {side: WrongWords.of(errors, side, self._kinds != Kind.RUNAWAY) for side in SIDES}
        sizes = len(study.vocabulary), len(study.outputs)
        self.findings: dict[tuple[Side, tuple[int, ...]], Finding] = {
            (side, finding.phrase): finding
            for side, wrong in self._wrong.items()
            for finding in Search(errors, wrong, side, units, *sizes).findings()
        }

    def kind_rows(self) -> Iterator[Row]:
        for kind in Kind:
            row: Row = self._counts(np.flatnonzero(self._kinds == kind)) | {"kind": kind.name.lower()}
            if row["n_errors"] and kind == Kind.PUNCTUATION:
                [(row["example"], n)] = self._dictated.most_common(1)
                row["example_share"] = n / self._dictated.total()
            if row["n_errors"] and kind == Kind.NON_SPEECH:
                row |= self._about_non_speech(row["utterance_indexes"], row["utterance_errors"])
            yield row

    def phrase_rows(self, confirmed: list[tuple[Side, tuple[int, ...]]]) -> Iterator[Row]:
        errors, text = self._errors, self._study.vocabulary.text
        for side, phrase in dict.fromkeys([*self.findings, *confirmed]):
            if not len(chosen := self._wrong[side].errors_of(phrase)):
                continue
            row = self._counts(chosen) | {"kind": side, "phrase": text(phrase)}
            row["error_kind"] = Kind(int(np.bincount(self._kinds[chosen]).argmax())).name.lower()
            if finding := self.findings.get((side, phrase)):
                speakers = self._units.speakers[row["utterance_indexes"]]
                row |= {"n_times": finding.times, "n_speakers": len(np.unique(speakers))}
                row |= {"expected_times": finding.expected_times, "p_adjusted": finding.p_adjusted}
                row["is_significant"] = finding.is_significant
                in_its_place = np.bincount((errors.heard if side == "missed" else errors.said)[chosen])
                if len(phrase) == 1 and in_its_place.max() > len(chosen) / 2:
                    row["example"] = text([int(in_its_place.argmax())]) or None
            yield row

    def _counts(self, chosen: np.ndarray) -> Row:
        utterances, n_errors = np.unique(self._errors.utterance[chosen], return_counts=True)
        return {
            "model_id": self._model_id,
            "n_errors": len(chosen),
            "utterance_indexes": utterances,
            "utterance_errors": n_errors.astype(np.int32),
        }

    def _about_non_speech(self, utterances: np.ndarray, n_errors: np.ndarray) -> Row:
        """What is written most, as the model wrote it, and what the references say was there."""
        [hypotheses] = self._study.of_model(self._model_id, "coalesce(hypothesis, normalized_hypothesis)")
        [references] = self._study.of_utterances("reference")
        written = Counter[str]()
        for hypothesis, n in zip(hypotheses.take(utterances).to_pylist(), n_errors.tolist(), strict=True):
            written[hypothesis.strip().rstrip(".!?,。")] += n
        sounds = Counter(_sound(reference or "") for reference in references.take(utterances).to_pylist())
        main = [name for name, n in sounds.most_common() if n >= _MIN_SHARE_OF_SOUNDS * len(utterances)]
        example, n = min(written.items(), key=lambda item: (-item[1], item[0]))
        return {
            "example": example or None,
            "example_share": n / written.total(),
            "written_over": ", ".join(main),
        }


def _sound(reference: str) -> str:
    if "laugh" in reference.lower():
        return "laughter"
    if any(map(str.isalpha, _TAG.sub("", reference))):
        return "fillers"
    return (
        "noise" if _TAG.search(reference) and not re.search("(?i)sil|speech|pause", reference) else "silence"
    )
