"""One model's metric, as a ratio of two columns of per-utterance terms."""

from dataclasses import dataclass

import numpy as np

SHARES_OF_FAILURES = ("false_positive_rate", "sentence_error_rate", "term_error_rate")


@dataclass(frozen=True)
class Series:
    """`numerator` and `denominator` are positions among the measures, the first axis of all sums."""

    series_id: int
    metric_id: int
    kind: str
    better_sign: int
    numerator: int
    denominator: int

    @property
    def counts_errors(self) -> bool:
        """The mean of a column does not, and nor does an estimate: their terms can be any number."""
        return self.kind not in ("mean", "estimated_wer")

    @property
    def limits(self) -> tuple[float, float]:
        if self.kind == "mean":
            return -np.inf, np.inf
        return 0, 1 if self.better_sign > 0 or self.kind in SHARES_OF_FAILURES else np.inf

    def rate(self, sums: np.ndarray) -> np.ndarray:
        return divide(sums[self.numerator], sums[self.denominator])

    def value(self, sums: np.ndarray) -> np.ndarray:
        """The rate as it is published: corrections can take an estimate's below 0."""
        return np.asarray(np.maximum(self.rate(sums), self.limits[0]))

    def errors(self, sums: np.ndarray | list[np.ndarray]) -> np.ndarray:
        numerators = sums[self.numerator]
        return np.asarray(sums[self.denominator] - numerators if self.better_sign > 0 else numerators)


class Measures:
    """The distinct columns of terms, each in the smallest type that holds it exactly."""

    def __init__(self) -> None:
        self.columns: list[np.ndarray] = []

    def position(self, terms: np.ndarray) -> int:
        """Equal columns get one position, so a model and its copy differ by exactly nothing."""
        column = compact(terms)
        for position, known in enumerate(self.columns):
            if np.array_equal(known[:1000], column[:1000]) and np.array_equal(known, column):
                return position
        self.columns.append(column)
        return len(self.columns) - 1


def divide(numerator: np.ndarray | float, denominator: np.ndarray) -> np.ndarray:
    """NaN where the denominator is not positive."""
    return np.asarray(numerator / np.where(denominator > 0, denominator, np.nan))


def compact(terms: np.ndarray) -> np.ndarray:
    if terms.min() >= 0 and (highest := terms.max()) < 2**16:
        counts = terms.astype(np.min_scalar_type(int(highest)))
        if np.array_equal(counts, terms):
            return counts
    return terms.astype(float, copy=False)
