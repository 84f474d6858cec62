"""Corrects the heads' answers by how they did on speakers that they had not seen."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from misheard_analysis.estimator.data import WER_CAP, Floats

COVERAGE = 0.9


@dataclass(frozen=True)
class Calibration:
    """Factors that make the sums of errors and words come out right, and the interval's conformal margin."""

    errors: float
    words: float
    margin: float

    @classmethod
    def fit(cls, answers: Floats, wer: Floats, errors: Floats, words: Floats) -> Self:
        low, _, high, expected_errors, expected_words = answers.T
        # How far the interval must grow to hold the truth. Clipping brings it to either end for nothing.
        above, below = np.where(wer < WER_CAP, low - wer, -np.inf), np.where(wer > 0, wer - high, -np.inf)
        level = min(1, COVERAGE * (1 + 1 / len(wer)))
        margin = np.quantile(np.maximum(above, below), level, method="higher")
        return cls(
            errors.sum() / expected_errors.sum(), max(1, words.sum()) / expected_words.sum(), float(margin)
        )

    def __call__(self, answers: Floats) -> Floats:
        low, wer, high, errors, words = answers.T
        # A WER is a whole number of errors over a whole number of words, so its median is one too.
        n_words = np.maximum(1, words.round())
        wer = (wer * n_words).round() / n_words
        rates = np.clip(
            [np.minimum(low - self.margin, wer), wer, np.maximum(high + self.margin, wer)], 0, WER_CAP
        )
        return np.column_stack([*np.abs(rates), errors * self.errors, words * self.words])
