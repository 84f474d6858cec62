"""The max-T sign-flip test: one p-value for each subgroup, adjusted for all that were searched."""

from dataclasses import dataclass

import numpy as np

from misheard_analysis.statistics.bit_sums import bit_sums, is_worth_counting
from misheard_analysis.statistics.contrasts import ROUNDING, Contrast
from misheard_analysis.statistics.product_sums import product_sums
from misheard_analysis.statistics.sample import Sample
from misheard_analysis.statistics.series import Series, divide

ALPHA = 0.05
FLIPS = 512  # all that there are for ten speakers
SMALL_SEARCH, SMALL_SEARCH_FLIPS = 1024, 2048
MIN_SPEAKERS = 6  # five who all agree would do so by chance one time in 16
SEED = 20230604
_MARGIN_FOR_SKEW = 1.05  # flips assume symmetry, which equal models have and one model's errors lack
# A flip of speakers who add nothing ties with the observed value, and rounding must not break the tie.
_TIES = 1e-5
# Both keep the work in the processor's cache.
_SUMS_AT_ONCE = 65_536
_FLIPPED_AT_ONCE = 256


@dataclass(frozen=True)
class MaxT:
    """For one contrast: each subgroup's statistic and expected standard error, and each flip's largest value.

    Standard errors are in units of the contrast's spread, so that any metric's fit in single precision.
    """

    statistics: np.ndarray
    standard_errors: np.ndarray
    null_maxima: np.ndarray

    def p_adjusted(self, subgroups: np.ndarray) -> np.ndarray:
        smaller = np.searchsorted(self.null_maxima, self.statistics[subgroups])
        return np.asarray(1 - np.minimum(smaller, len(self.null_maxima) - 1) / len(self.null_maxima))

    def critical_value(self) -> float:
        """A statistic above this is significant."""
        allowed = int(ALPHA * len(self.null_maxima))
        return float(self.null_maxima[-allowed - 1]) if allowed else np.inf

    def is_significant(self) -> np.ndarray:
        return np.asarray(self.statistics > self.critical_value())


def own_share(contrast: Contrast) -> float:
    """How much of a statistic's variance is the group's own, and not what the whole set leads one to expect.

    Its own grows with its effect, which costs power. The expected one alone is fooled by skew and outliers.
    benchmarks/calibration.py measures both.
    """
    return 3 / 4 if contrast.baseline else 1 / 2


def run_tests(
    sample: Sample, subgroups: np.ndarray, contrasts: list[Contrast]
) -> tuple[np.ndarray, list[MaxT]]:
    """Each measure's sum in each subgroup, and a test for each contrast."""
    n_measures, n_blocks = sample.block_totals.shape
    signs = _sign_flips(n_blocks, SMALL_SEARCH_FLIPS if len(subgroups) <= SMALL_SEARCH else FLIPS)
    sums = np.empty((n_measures, len(subgroups)))
    sizes = len(subgroups), len(subgroups), signs.shape[1]
    tests = [MaxT(*(np.zeros(size, np.float32) for size in sizes)) for _ in contrasts]
    block_sums = bit_sums if is_worth_counting(sample) else product_sums
    for indexes, by_block in block_sums(sample, subgroups, _SUMS_AT_ONCE // n_blocks):
        batch = _Batch(by_block, sample.block_totals)
        sums[:, indexes] = batch.sums
        for contrast, test in zip(contrasts, tests, strict=True):
            pulls = batch.pulls(contrast)
            expected = contrast.expected_variance(batch.sums, batch.concentration(contrast))
            share = own_share(contrast)
            variance = share * np.einsum("bs,bs->s", pulls, pulls) + (1 - share) * expected
            # A group with no errors has almost no variance of its own, so the expected one is a floor.
            floored = np.maximum(variance, expected) * (1 if contrast.baseline else _MARGIN_FOR_SKEW)
            statistics = divide(np.abs(contrast.effect(batch.sums)), np.sqrt(floored))
            if not contrast.baseline:
                statistics *= batch.has_enough_speakers(contrast.series)
            test.statistics[indexes] = np.fmax(statistics, 0) * (1 - _TIES)
            test.standard_errors[indexes] = np.sqrt(expected) / contrast.spread
            pulls *= _inverse(np.sqrt(variance)).astype(pulls.dtype)
            _raise_maxima(test.null_maxima, pulls.astype(np.float32, copy=False), signs)
    for test in tests:
        test.null_maxima.sort()
    return sums, tests


class _Batch:
    """Some subgroups' sums, of shape (measures, blocks, subgroups)."""

    def __init__(self, by_block: np.ndarray, block_totals: np.ndarray) -> None:
        self.sums = by_block.sum(axis=1, dtype=float)
        self._by_block = by_block
        self._inverses = _inverse(self.sums).astype(by_block.dtype)
        self._whole = block_totals[:, :, None].astype(by_block.dtype)
        self._whole_inverses = _inverse(block_totals.sum(axis=1)).astype(by_block.dtype)
        self._concentrations: dict[tuple[int, bool], np.ndarray] = {}

    def has_enough_speakers(self, series: Series) -> np.ndarray:
        """Inside the group and outside it. Every block has a part in a divergence, however few cause it."""
        weights = self._by_block[series.denominator]
        outside = weights < self._whole[series.denominator]
        if series.kind != "mean":  # words can be inserted where there are none to count
            outside |= self._by_block[series.numerator] < self._whole[series.numerator] - 0.5
        return np.asarray(np.minimum((weights > 0).sum(axis=0), outside.sum(axis=0)) >= MIN_SPEAKERS)

    def pulls(self, contrast: Contrast) -> np.ndarray:
        """Each block's part of each effect. With no true effect, it is as likely negative as positive."""
        new, old = contrast.series, contrast.baseline
        if old is None:
            overall = float(np.nan_to_num(contrast.overall))
            whole = self._whole[new.numerator] - overall * self._whole[new.denominator]
            pulls = self._residuals(new, overall)
            pulls -= whole * self._whole_inverses[new.denominator]
            # A group that is the whole set has only rounding errors, which standardising would blow up.
            both = [new.numerator, new.denominator]
            totals = contrast.totals[both, None]
            pulls[:, (np.abs(self.sums[both] - totals) <= ROUNDING * np.abs(totals)).all(axis=0)] = 0
        elif new.denominator == old.denominator:
            pulls = self._by_block[new.numerator] - self._by_block[old.numerator]
            pulls *= self._inverses[new.denominator]
        else:
            shared = np.nan_to_num((new.rate(self.sums) + old.rate(self.sums)) / 2).astype(
                self._by_block.dtype
            )
            pulls = self._residuals(new, shared) - self._residuals(old, shared)
        pulls[:, self._inverses[new.denominator] * self._inverses[(old or new).denominator] == 0] = 0
        return np.asarray(pulls)

    def concentration(self, contrast: Contrast) -> np.ndarray:
        key = denominator, is_divergence = contrast.series.denominator, contrast.baseline is None
        if key not in self._concentrations:
            shares = self._by_block[denominator] * self._inverses[denominator]
            if is_divergence:
                shares -= self._whole[denominator] * self._whole_inverses[denominator]
            self._concentrations[key] = np.einsum("bs,bs->s", shares, shares)
        return self._concentrations[key]

    def _residuals(self, series: Series, rate: np.ndarray | float) -> np.ndarray:
        residuals = self._by_block[series.denominator] * -rate
        residuals += self._by_block[series.numerator]
        residuals *= self._inverses[series.denominator]
        return np.asarray(residuals)


def _raise_maxima(maxima: np.ndarray, pulls: np.ndarray, signs: np.ndarray) -> None:
    """`pulls` has a standardised column for each subgroup. One that can set no record is skipped."""
    reach = np.abs(pulls).sum(axis=0)
    waiting = np.flatnonzero(reach > maxima.min())
    while len(waiting):
        now, waiting = waiting[:_FLIPPED_AT_ONCE], waiting[_FLIPPED_AT_ONCE:]
        flipped = pulls.take(now, axis=1).T @ signs
        np.maximum(maxima, np.abs(flipped, out=flipped).max(axis=0), out=maxima)
        waiting = waiting[reach[waiting] > maxima.min()]


def _inverse(values: np.ndarray) -> np.ndarray:
    return np.asarray(1 / np.where(values > 0, values, np.inf))


def _sign_flips(n_blocks: int, n_flips: int) -> np.ndarray:
    """A column for every pattern if they are few, and else a seeded draw. The first flips nothing."""
    if 2 ** (n_blocks - 1) <= n_flips:
        flipped = np.arange(2 ** (n_blocks - 1)) >> np.arange(n_blocks)[:, None] & 1
    else:
        flipped = np.random.default_rng(SEED).integers(2, size=(n_blocks, n_flips))
        flipped[:, 0] = 0
    return (1 - 2 * flipped).astype(np.float32)
