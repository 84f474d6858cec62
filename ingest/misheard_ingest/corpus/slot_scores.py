"""Scores each model's typed slots against the true ones."""

from collections import Counter
from dataclasses import dataclass
from functools import cache
from itertools import compress
from typing import Any
from unicodedata import normalize

import numpy as np
import pyarrow as pa

from misheard_ingest.corpus.assembly import Corpus
from misheard_ingest.corpus.entities import as_entities
from misheard_ingest.errors import InputError, some
from misheard_ingest.readers.source import fold
from misheard_ingest.scoring.slots import Slot, exact_terms, graded_terms, paired

Terms = list[tuple[float, float]]
"""A metric's numerator and denominator for each utterance."""

_PAIR_COLUMNS = ("true_type", "predicted_type", "is_correct", "n_slots")


@dataclass(frozen=True)
class SlotScores:
    """One model's terms by metric, and its rows of raw.slot_pairs."""

    terms: dict[str, Terms]
    pairs: list[dict[str, Any]]


def score_slots(corpus: Corpus) -> dict[str, SlotScores]:
    outputs = {name: each for name, each in corpus.outputs.items() if "predicted_entities" in each.columns}
    if not outputs:
        return {}
    spellings: dict[str, str] = {}

    @cache
    def spelled(name: str) -> str:
        return spellings.setdefault(fold(name), name)

    def slots(lists: pa.ChunkedArray) -> list[list[Slot]]:
        return [[Slot(spelled(e.name), _plain(e.text or "")) for e in row] for row in as_entities(lists)]

    truth = slots(corpus.utterances["entities"])
    true_types = list(spellings.values())
    scores = {}
    for name, output in outputs.items():
        predicted = slots(output.columns["predicted_entities"])
        types = list(dict.fromkeys(slot.type for row in predicted for slot in row))
        if types and set(types).isdisjoint(true_types):
            raise InputError(
                f"{output.source}: {name!r} predicts slots of the types {some(types)}, but the true ones are "
                f"{some(true_types) or 'all empty'}. None is in common: name the types the same way in both."
            )
        scores[name] = _scores(truth, predicted, covered(corpus, name))
    return scores


def covered(corpus: Corpus, model: str) -> np.ndarray:
    """A release is judged only on the test set of its day."""
    covers = corpus.outputs[model].covers
    return np.ones(len(corpus.utterances), bool) if covers is None else covers


def _plain(value: str) -> str:
    """A placeholder such as `_UNK` keeps its capitals, so that they earn no credit as letters of a word."""
    return " ".join(word if word[0] in "_<[" else word.lower() for word in normalize("NFC", value).split())


def _scores(truth: list[list[Slot]], predicted: list[list[Slot]], is_covered: np.ndarray) -> SlotScores:
    pairs = list(map(paired, truth, predicted, strict=True))
    counts = Counter(
        (a and a.type, b and b.type, a == b) for row in compress(pairs, is_covered) for a, b in row
    )
    rows = [dict(zip(_PAIR_COLUMNS, (*key, n), strict=True)) for key, n in counts.items()]
    return SlotScores(
        {
            "slot_f1": list(map(exact_terms, pairs)),
            "slu_f1": list(map(graded_terms, truth, predicted, strict=True)),
        },
        rows,
    )
