"""Names a cohort by the measures that set it apart from the other clips."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.stats import rankdata

Measures = Mapping[str, NDArray[np.float64]]

_UNREMARKABLE = "other"
_CLEAR = 0.65  # how often a member lies beyond a clip of another cohort
_MOST_WORDS = 3


class Trait(NamedTuple):
    """`step` is the least difference between medians that a listener would notice."""

    low: str
    high: str
    step: float


TRAITS = {
    "median_pitch_hz": Trait("low-pitched", "high-pitched", 15),
    "speaking_rate_trimmed": Trait("slow", "fast", 0.2),
    "snr_db": Trait("noisy", "clean", 4),
    "bandwidth_hz": Trait("narrowband", "wideband", 1000),
    "loudness_db": Trait("quiet", "loud", 4),
}


def descriptions(cohorts: NDArray[np.intp], measures: Measures) -> dict[int, str]:
    """Such as `high-pitched slow`, with the most telling word first. Two cohorts may get the same."""
    words: dict[int, list[tuple[float, str]]] = {cohort: [] for cohort in np.unique(cohorts).tolist()}
    for name, values in measures.items():
        is_known = ~np.isnan(values)
        known, ranks = values[is_known], rankdata(values[is_known])
        for cohort, found in words.items():
            inside = cohorts[is_known] == cohort
            # A few measured clips do not speak for the cohort.
            if 2 * inside.sum() > (cohorts == cohort).sum() and not inside.all():
                found += _word(TRAITS[name], known, ranks, inside)
    return {
        cohort: " ".join(word for _, word in sorted(found, reverse=True)[:_MOST_WORDS]) or _UNREMARKABLE
        for cohort, found in words.items()
    }


def told_apart(names: dict[int, str], cohorts: NDArray[np.intp]) -> dict[int, str]:
    """Cohorts of one description are numbered, the largest first."""
    n_alike, sizes, seen, numbered = Counter(names.values()), np.bincount(cohorts), Counter[str](), {}
    for cohort in sorted(names, key=lambda cohort: -sizes[cohort]):
        seen[name := names[cohort]] += 1
        numbered[cohort] = f"{name} {seen[name]}" if n_alike[name] > 1 else name
    return numbered


def _word(
    trait: Trait, values: NDArray[np.float64], ranks: NDArray[np.float64], inside: NDArray[np.bool_]
) -> list[tuple[float, str]]:
    higher = float((ranks[inside].mean() - (inside.sum() + 1) / 2) / (~inside).sum())
    gap = np.median(values[inside]) - np.median(values[~inside])
    if higher >= _CLEAR and gap >= trait.step:
        return [(higher, trait.high)]
    if 1 - higher >= _CLEAR and -gap >= trait.step:
        return [(1 - higher, trait.low)]
    return []
