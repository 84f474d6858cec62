"""Compares an utterance's predicted slots with its true ones, as SLURP's scorer does."""

from collections.abc import Callable
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

# Multiples of this add up exactly, so that equal errors stay equal in any sum.
_GRAIN = 2.0**-24


class Slot(NamedTuple):
    type: str
    value: str


class Pair(NamedTuple):
    """A true slot and the predicted one that stands for it. Either may be absent."""

    true: Slot | None
    predicted: Slot | None


def paired(true: list[Slot], predicted: list[Slot]) -> list[Pair]:
    """Equal slots pair first, then those of one value, then those of one type."""
    pairs = []
    unpaired, left = list(true), list(predicted)
    for part in (slice(2), slice(1, 2), slice(1)):
        for slot in list(left):
            if match := next((each for each in unpaired if each[part] == slot[part]), None):
                pairs.append(Pair(match, slot))
                unpaired.remove(match)
                left.remove(slot)
    return [*pairs, *(Pair(slot, None) for slot in unpaired), *(Pair(None, slot) for slot in left)]


def exact_terms(pairs: list[Pair]) -> tuple[float, float]:
    """Slot F1 as TP over TP + (FP + FN) / 2, so that a slot counts for one try in the statistics."""
    n_slots = sum(slot is not None for pair in pairs for slot in pair)
    return sum(true == predicted for true, predicted in pairs), n_slots / 2


def graded_terms(true: list[Slot], predicted: list[Slot]) -> tuple[float, float]:
    """SLU-F1: a slot of the right type is found, and its distance counts as both a false alarm and a miss."""
    found, in_words = _matched(true, predicted, _word_distance)
    _, in_characters = _matched(true, predicted, Levenshtein.normalized_distance)
    distance = round((in_words + in_characters) / 2 / _GRAIN) * _GRAIN
    return found, (len(true) + len(predicted)) / 2 + distance


def _matched(
    true: list[Slot], predicted: list[Slot], distance: Callable[[str, str], float]
) -> tuple[int, float]:
    """Each predicted slot in turn takes the nearest true one of its type."""
    left, total = list(true), 0.0
    for slot in predicted:
        choices = [
            (distance(each.value, slot.value), at) for at, each in enumerate(left) if each.type == slot.type
        ]
        if choices:
            least, at = min(choices)
            total += least
            del left[at]
    return len(true) - len(left), total


def _word_distance(true: str, predicted: str) -> float:
    return Levenshtein.distance(true.split(), predicted.split()) / len(true.split())
