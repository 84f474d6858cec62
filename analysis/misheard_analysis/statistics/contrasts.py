"""What is tested: one model against its own overall value, or one model against another."""

from dataclasses import dataclass

import numpy as np

from misheard_analysis.statistics.sample import Sample
from misheard_analysis.statistics.series import Series, divide
from misheard_analysis.statistics.summing.blocks import run_starts

_ROWS_AT_ONCE = 16_384
ROUNDING = 1e-12


@dataclass(frozen=True)
class Contrast:
    """The divergence of `series`, or with a `baseline`, the gain from that to `series`.

    `within` and `between` are the whole set's variance components: of an utterance about its speaker for each
    unit of denominator, and of speakers' rates. `spread` is how far one utterance's rate typically strays,
    or 1 where none does. `between_units` is as `between`, for each of the sample's units.
    `skew` is that of the overall gain: positive where a few speakers raise it far more than any lower it.
    """

    series: Series
    baseline: Series | None
    totals: np.ndarray
    within: float
    between: float
    spread: float
    between_units: tuple[float, ...]
    skew: float = 0

    @property
    def is_copy(self) -> bool:
        """Whether two models score the same on every utterance."""
        new, old = self.series, self.baseline
        return old is not None and (new.numerator, new.denominator) == (old.numerator, old.denominator)

    @property
    def overall(self) -> float:
        return float(self.series.value(self.totals))

    def effect(self, sums: np.ndarray) -> np.ndarray:
        other = self.baseline.value(sums) if self.baseline else self.overall
        effect = self.series.value(sums) - other
        return np.where(np.abs(effect) <= ROUNDING * np.abs(other), 0, effect)

    def potential(self, sums: np.ndarray) -> np.ndarray:
        """How far the overall value would move if the groups' effects were 0."""
        return np.asarray(np.abs(self.effect(sums)) * divide(self.weight(sums), self.weight(self.totals)))

    def weight(self, sums: np.ndarray) -> np.ndarray:
        other = self.baseline or self.series
        return np.asarray(sums[self.series.denominator] + sums[other.denominator]) / 2

    def expected_variance(self, sums: np.ndarray, concentration: np.ndarray | float = 0) -> np.ndarray:
        """The effect's variance in groups of this make-up that behave like the whole set.

        `concentration` is the sum of squares of the speakers' shares of a group: for a divergence, of those
        less their shares of the whole. At 0, utterances count as independent.
        """
        inverse = divide(1, self.weight(sums))
        if not self.baseline:
            inverse = inverse - divide(1, self.weight(self.totals))
        return np.asarray(self.within * np.maximum(inverse, 0) + self.between * concentration)


def make_contrasts(sample: Sample, asked: list[tuple[Series, Series | None]]) -> list[Contrast]:
    """For each series and baseline."""
    moments = _Moments(sample, list(dict.fromkeys(each for pair in asked for each in pair if each)))
    return [moments.contrast(series, baseline) for series, baseline in asked]


class _Moments:
    """Sums of products of residuals and denominators, from which every contrast's variances follow."""

    def __init__(self, sample: Sample, all_series: list[Series]) -> None:
        self._series = all_series
        self._denominators = sorted({series.denominator for series in all_series})
        self._by_block = sample.block_totals
        self._totals = sample.block_totals.sum(axis=1)
        self._by_utterance = self._by_speaker = self._products(sample.measures)
        if sample.speakers[-1] + 1 < len(sample):
            self._by_speaker = self._products(list(sample.sums(run_starts(sample.speakers))))
        self._by_unit = [
            [self._products([np.bincount(codes, column) for column in sample.measures]) for codes in unit[1:]]
            for unit in sample.units
        ]

    def _products(self, columns: list[np.ndarray]) -> np.ndarray:
        rates = [np.nan_to_num(series.rate(self._totals)) for series in self._series]
        products = np.zeros((len(rates) + len(self._denominators),) * 2)
        for start in range(0, len(columns[0]), _ROWS_AT_ONCE):
            part = [column[start : start + _ROWS_AT_ONCE].astype(float) for column in columns]
            residuals = [
                part[series.numerator] - rate * part[series.denominator]
                for series, rate in zip(self._series, rates, strict=True)
            ]
            terms = np.array(residuals + [part[position] for position in self._denominators])
            products += terms @ terms.T
        return products

    def contrast(self, series: Series, baseline: Series | None) -> Contrast:
        both = (series, baseline or series)
        total = sum(self._totals[each.denominator] for each in both) / 2
        if not total > 0:
            return Contrast(series, baseline, self._totals, 0, 0, 1, (0,) * len(self._by_unit))
        own, other = (self._series.index(each) for each in both)
        weights = [len(self._series) + self._denominators.index(each.denominator) for each in both]

        def squares(products: np.ndarray) -> tuple[float, float]:
            of_residuals = products[own, own]
            if baseline:
                of_residuals += products[other, other] - 2 * products[own, other]
            return max(of_residuals, 0), products[np.ix_(weights, weights)].mean()

        def between(coarse: np.ndarray, fine: np.ndarray) -> float:
            """Products of two parts of one speaker or unit show its own variance. Centring hides a part."""
            (coarse_squares, coarse_weight), (fine_squares, fine_weight) = squares(coarse), squares(fine)
            visible = 1 - coarse_weight / total**2
            if coarse_weight <= fine_weight or visible <= ROUNDING:
                return 0
            return float(max(0, (coarse_squares / visible - fine_squares) / (coarse_weight - fine_weight)))

        residual_squares, weight_squares = squares(self._by_utterance)
        of_speakers = between(self._by_speaker, self._by_utterance)
        of_units = tuple(between(*products) for products in self._by_unit)
        within = max(0, (residual_squares - of_speakers * weight_squares) / total)
        variance = (self._by_utterance[own, own] + self._by_utterance[other, other]) / 2 / weight_squares
        spread = float(variance**0.5) or 1
        skew = self._skew(series, baseline, spread) if baseline else 0
        return Contrast(series, baseline, self._totals, float(within), of_speakers, spread, of_units, skew)

    def _skew(self, new: Series, old: Series, spread: float) -> float:
        after, before = (
            self._by_block[each.numerator] - each.rate(self._totals) * self._by_block[each.denominator]
            for each in (new, old)
        )
        pulls = (after - before) / spread
        return float(np.nan_to_num(divide(np.sum(pulls**3), np.sum(pulls**2) ** 1.5)))
