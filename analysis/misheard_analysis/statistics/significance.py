"""The max-T sign-flip test: one p-value for each subgroup, adjusted for all that were searched."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np

from misheard_analysis.statistics.contrasts import ROUNDING, Contrast
from misheard_analysis.statistics.sample import Sample
from misheard_analysis.statistics.series import Series, divide
from misheard_analysis.statistics.summing.choice import block_sums
from misheard_analysis.threads import in_parallel

ALPHA = 0.05
FLIPS = 512  # all that there are for ten speakers
SMALL_SEARCH, SMALL_SEARCH_FLIPS = 1024, 2048
MIN_SPEAKERS = 6  # five who all agree would do so by chance one time in 16
SEED = 20230604
# Each kind of description has its own part of ALPHA, so that thousands of long ones cannot drown the plain.
ONE_ITEM, TWO_ITEMS, LONGER, RANGE, RANGE_AND_ITEM = range(5)
_SHARES = np.array([0.55, 0.21, 0.08, 0.1, 0.06])
_WEAKNESS_SHARE = 0.85  # of a divergence's: nobody acts on a strength
_MARGIN_FOR_SKEW = 1.025  # on a divergence: flips assume symmetry, which one model's errors lack
_MARGIN_PER_SKEW = 0.5  # on a gain, for each unit of its skew
# A flip of speakers who add nothing ties with the observed value, and rounding must not break the tie.
_TIES = 1e-5
# Both keep the work in the processor's cache.
_SUMS_AT_ONCE = 262_144
_FLIPPED_AT_ONCE = 512


@dataclass(frozen=True)
class MaxT:
    """For one contrast: each subgroup's statistic and expected standard error, and each flip's largest value.

    A statistic is a multiple of its subgroup's `threshold`, the t that its kind of description needs.
    Standard errors are in units of the contrast's spread, so that any metric's fit in single precision.
    """

    statistics: np.ndarray
    standard_errors: np.ndarray
    null_maxima: np.ndarray
    thresholds: np.ndarray

    def p_adjusted(self, subgroups: np.ndarray, extra_noise: np.ndarray | float = 0) -> np.ndarray:
        """`extra_noise` is a variance that flips of speakers do not see, over the effect's square."""
        statistics = self.statistics[subgroups]
        deflated = statistics / np.sqrt(1 + extra_noise * np.square(statistics * self.thresholds[subgroups]))
        smaller = np.searchsorted(self.null_maxima, deflated)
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
    return 3 / 4 if contrast.baseline else 2 / 5


def run_tests(
    sample: Sample, subgroups: np.ndarray, contrasts: list[Contrast]
) -> tuple[np.ndarray, list[MaxT]]:
    """Each measure's sum in each subgroup, and a test for each contrast."""
    n_measures, n_blocks = sample.block_totals.shape
    signs = _sign_flips(n_blocks, SMALL_SEARCH_FLIPS if len(subgroups) <= SMALL_SEARCH else FLIPS)
    kinds = _kinds(subgroups, sample.conditions.n_items)
    sums = np.empty((n_measures, len(subgroups)))
    signed, errors = np.zeros((2, len(contrasts), len(subgroups)), np.float32)
    extremes = np.zeros((len(contrasts), len(_SHARES), 2, signs.shape[1]), np.float32)

    def jobs() -> Iterator[tuple[int, np.ndarray, _Batch]]:
        for indexes, by_block in block_sums(sample, subgroups, _SUMS_AT_ONCE // n_blocks):
            by_kind = np.argsort(kinds[indexes], kind="stable")
            indexes, batch = indexes[by_kind], _Batch(by_block.take(by_kind, axis=2), sample.block_totals)
            sums[:, indexes] = batch.sums
            yield from ((number, indexes, batch) for number in range(len(contrasts)))

    def flip(job: tuple[int, np.ndarray, _Batch]) -> tuple[int, np.ndarray]:
        number, indexes, batch = job
        signed[number, indexes], errors[number, indexes], pulls = batch.standardised(contrasts[number])
        return number, _extremes(pulls, kinds[indexes], signs)

    for number, reached in in_parallel(flip, jobs()):
        np.maximum(extremes[number], reached, out=extremes[number])
    np.nan_to_num(signed, copy=False)
    return sums, [_weighted(*each, kinds) for each in zip(contrasts, signed, errors, extremes, strict=True)]


def _margin(contrast: Contrast, effects: np.ndarray) -> np.ndarray | float:
    """Where a model fails rarely but badly, a group that escaped by luck looks surely better."""
    if not contrast.baseline:
        return _MARGIN_FOR_SKEW
    return np.asarray(1 + _MARGIN_PER_SKEW * np.maximum(-contrast.skew * np.sign(effects), 0))


def _kinds(subgroups: np.ndarray, n_items: int) -> np.ndarray:
    lengths = np.count_nonzero(subgroups, axis=1)
    of_ranges = np.where(lengths == 1, RANGE, RANGE_AND_ITEM)
    return np.where(subgroups.max(axis=1) > n_items, of_ranges, np.clip(lengths - 1, ONE_ITEM, LONGER))


def _weighted(
    contrast: Contrast, signed: np.ndarray, errors: np.ndarray, extremes: np.ndarray, kinds: np.ndarray
) -> MaxT:
    """Scale each kind and direction by the t that would spend its share, then test them all as one."""
    # Each flip stands for its opposite too, which swaps the directions.
    null = np.concatenate([extremes, extremes[:, ::-1]], axis=2)
    sides = [0.5, 0.5] if contrast.baseline else [_WEAKNESS_SHARE, 1 - _WEAKNESS_SHARE]
    searched = _SHARES[np.flatnonzero(np.bincount(kinds))].sum()
    shares = np.outer(_SHARES / searched, sides[:: -contrast.series.better_sign])
    places = (np.maximum(1 - ALPHA * shares, 0) * (null.shape[2] - 1)).astype(int)
    thresholds = np.take_along_axis(np.sort(null), places[..., None], axis=2).clip(1)
    own = thresholds[kinds, (signed < 0).astype(int), 0]
    return MaxT(np.abs(signed) / own, errors, np.sort((null / thresholds).max(axis=(0, 1))), own)


class _Batch:
    """Some subgroups' sums, of shape (measures, blocks, subgroups)."""

    def __init__(self, by_block: np.ndarray, block_totals: np.ndarray) -> None:
        self.sums = by_block.sum(axis=1, dtype=float)
        self._by_block = by_block
        self._inverses = _inverse(self.sums).astype(by_block.dtype)
        self._whole = block_totals[:, :, None].astype(by_block.dtype)
        self._whole_inverses = _inverse(block_totals.sum(axis=1)).astype(by_block.dtype)
        self._concentrations: dict[tuple[int, bool], np.ndarray] = {}

    def standardised(self, contrast: Contrast) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each subgroup's signed statistic, its expected standard error, and its pulls to flip."""
        pulls = self.pulls(contrast)
        expected = contrast.expected_variance(self.sums, self.concentration(contrast))
        share = own_share(contrast)
        variance = share * np.einsum("bs,bs->s", pulls, pulls) + (1 - share) * expected
        # A group with no errors has almost no variance of its own, so the expected one is a floor.
        effects = contrast.effect(self.sums)
        statistics = divide(effects, np.sqrt(np.maximum(variance, expected)) * _margin(contrast, effects))
        if not contrast.baseline:
            statistics *= self.has_enough_speakers(contrast.series)
        pulls *= _inverse(np.sqrt(variance)).astype(pulls.dtype)
        errors = np.sqrt(expected) / contrast.spread
        return statistics * (1 - _TIES), errors, pulls.astype(np.float32, copy=False)

    def has_enough_speakers(self, series: Series) -> np.ndarray:
        """Inside the group and outside it. Every block has a part in a divergence, however few cause it."""
        weights = self._by_block[series.denominator]
        outside = weights < self._whole[series.denominator]
        if series.kind != "mean":  # words can be inserted where there are none to count
            outside |= self._by_block[series.numerator] < self._whole[series.numerator] - 0.5
        counts = (each.sum(axis=0, dtype=np.uint16) for each in (weights > 0, outside))
        return np.asarray(np.minimum(*counts) >= MIN_SPEAKERS)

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


def _extremes(pulls: np.ndarray, kinds: np.ndarray, signs: np.ndarray) -> np.ndarray:
    """For each kind, each flip's furthest reach upwards and downwards. The subgroups are in order of kind."""
    extremes = np.zeros((len(_SHARES), 2, signs.shape[1]), np.float32)
    ends = pairwise(np.searchsorted(kinds, range(len(_SHARES) + 1)).tolist())
    for reach, (first, last) in zip(extremes, ends, strict=True):
        for start in range(first, last, _FLIPPED_AT_ONCE):
            flipped = pulls[:, start : min(start + _FLIPPED_AT_ONCE, last)].T @ signs
            np.maximum(reach, [flipped.max(axis=0), -flipped.min(axis=0)], out=reach)
    return extremes


def _inverse(values: np.ndarray) -> np.ndarray:
    return np.asarray(1 / np.where(values > 0, values, np.inf))


@lru_cache(maxsize=4)
def _sign_flips(n_blocks: int, n_flips: int) -> np.ndarray:
    """A column for every pattern if they are few, and else a seeded draw. The first flips nothing."""
    if 2 ** (n_blocks - 1) <= n_flips:
        flipped = np.arange(2 ** (n_blocks - 1)) >> np.arange(n_blocks)[:, None] & 1
    else:
        flipped = np.random.default_rng(SEED).integers(2, size=(n_blocks, n_flips))
        flipped[:, 0] = 0
    return (1 - 2 * flipped).astype(np.float32)
