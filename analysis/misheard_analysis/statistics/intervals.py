"""Groups' effects with their intervals, which allow for speakers and for what speakers share."""

from functools import cached_property

import numpy as np
from scipy.special import stdtrit

from misheard_analysis.statistics.contrasts import Contrast
from misheard_analysis.statistics.groups import Groups
from misheard_analysis.statistics.sample import MAX_POOLS
from misheard_analysis.statistics.series import divide
from misheard_analysis.statistics.significance import ALPHA, MIN_SPEAKERS, own_share

Tail = np.ndarray | float

MIN_SPEAKERS_FOR_INTERVAL = 3
Z_FOR_80_PERCENT_POWER = 0.84
_USUAL_CRITICAL_VALUE = 3.3  # it rises to about this as speakers are added


class Estimates:
    """One contrast's divergence or gain in each group."""

    def __init__(self, contrast: Contrast, groups: Groups, whole: Groups) -> None:
        self.contrast = contrast
        self.groups = groups
        self.whole = whole
        self.speakers = groups.effective_speakers(contrast.series)
        self.effects = contrast.effect(groups.sums)
        self.own_variances, self.concentration = _variances(contrast, groups, whole)
        self.expected_variances = contrast.expected_variance(groups.sums, self.concentration)
        # A group of under two speakers cannot show that it is like the others, so it borrows no certainty.
        self.lenders = np.where(self.speakers < 2, 1, whole.effective_speakers(contrast.series))

    @cached_property
    def unit_variances(self) -> list[np.ndarray]:
        """What each unit adds: the variance among units, less the part that speakers account for."""
        added = []
        for between, splits, wholes in zip(
            self.contrast.between_units, self.groups.by_unit, self.whole.by_unit, strict=True
        ):
            coarse, fine = (_variances(self.contrast, *pair) for pair in zip(splits, wholes, strict=True))
            added.append(np.fmax(np.fmax(coarse[0] - fine[0], between * (coarse[1] - fine[1])), 0))
        return added

    def unit_margins(self, tail: Tail) -> list[np.ndarray]:
        return [
            unit_quantile(split, self.contrast, tail) * np.sqrt(variance)
            for (split, _), variance in zip(self.groups.by_unit, self.unit_variances, strict=True)
        ]

    def margins(self, tail: Tail) -> np.ndarray:
        """The wider of the group's own and one like the whole set's. NaN in a study of one speaker."""
        if self.contrast.is_copy:
            return np.zeros(len(self.effects))
        by_speaker = np.maximum(
            t_quantile(self.speakers, tail) * np.sqrt(self.own_variances),
            t_quantile(self.lenders, tail) * np.sqrt(self.expected_variances),
        )
        margins = np.sqrt(sum(map(np.square, self.unit_margins(tail)), by_speaker**2))
        return np.asarray(np.maximum(margins, self.least_margins(tail)))

    def least_margins(self, tail: Tail) -> np.ndarray:
        if np.count_nonzero(self.whole.shares(self.contrast.series)) < 2:
            return np.full(len(self.effects), np.nan)
        # Seeing no error, or no disagreement, in n tries still allows a true rate of −ln(tail) / n.
        return divide(
            -np.log(tail) * self.contrast.series.counts_errors, self.contrast.weight(self.groups.sums)
        )

    def intervals(self) -> tuple[np.ndarray, np.ndarray]:
        """At 95%. NaN where so few speakers would give one that rules nothing out."""
        contrast, margins = self.contrast, self.margins(ALPHA / 2)
        lowest, highest = contrast.series.limits
        others = (highest, lowest) if contrast.baseline else (contrast.overall, contrast.overall)
        limits = lowest - others[0], highest - others[1]
        low, high = ends = np.clip([self.effects - margins, self.effects + margins], *limits)
        is_idle = self.groups.speakers[0] < MIN_SPEAKERS_FOR_INTERVAL
        if contrast.series.kind != "mean":
            is_idle |= (high - low > 1) & (margins > np.abs(self.effects))
        ends[:, is_idle & (not contrast.is_copy)] = np.nan
        return low, high

    def p_values(self) -> np.ndarray:
        """Of each group alone: the level at which its interval would just reach 0."""
        tails = np.geomspace(0.5, 1e-7, 400)
        low, high = np.zeros(len(self.effects), int), np.full(len(self.effects), len(tails))
        while (high - low > 1).any():
            middle = (low + high) // 2
            is_clear = np.abs(self.effects) > self.margins(tails[middle])
            low, high = np.where(is_clear, middle, low), np.where(is_clear, high, middle)
        return np.where(np.isnan(self.effects), np.nan, 2 * tails[low])

    def further_speakers(self, critical_values: np.ndarray | float) -> np.ndarray:
        """How many more would make an effect significant four times in five, if it is what it seems."""
        variances = np.maximum(self.own_variances, self.expected_variances)
        noise_per_speaker = self.speakers * divide(variances, np.square(self.effects))
        target = (
            np.fmax(np.nan_to_num(critical_values, posinf=0), _USUAL_CRITICAL_VALUE) + Z_FOR_80_PERCENT_POWER
        )
        # The test statistic of n like speakers is √(n / (own share + noise)). A pool may stand for several.
        speakers_per_pool = np.maximum(1, self.groups.speakers[0] / MAX_POOLS)
        needed = target**2 * (own_share(self.contrast) + noise_per_speaker)
        return np.asarray(np.clip(np.ceil((needed - self.speakers) * speakers_per_pool), 1, 1e15))


def value_interval(contrast: Contrast, whole: Groups) -> tuple[np.ndarray, np.ndarray]:
    """The interval of a series' overall value. Speakers who happen to agree do not make it narrow."""
    series, tail = contrast.series, ALPHA / 2

    def variance(split: Groups) -> np.ndarray:
        return split.total(np.square(split.pulls(series)))

    within_speakers = divide(contrast.within, contrast.weight(whole.sums))
    square = t_quantile(whole.effective_speakers(series), tail) ** 2 * np.maximum(
        variance(whole), within_speakers
    )
    for split, by_speaker in whole.by_unit:
        square += unit_quantile(split, contrast, tail) ** 2 * np.maximum(
            variance(split) - variance(by_speaker), 0
        )
    value, margin = contrast.overall, np.sqrt(square)
    least = Estimates(contrast, whole, whole).least_margins(tail)
    low, high = value - margin, value + margin
    if series.counts_errors:
        low, high = _wilson(value, margin, is_share=series.limits[1] == 1)
    low, high = ends = np.clip(
        [np.minimum(low, value - least), np.maximum(high, value + least)], *series.limits
    )
    if series.kind != "mean":
        ends[:, high - low > max(1, value)] = np.nan
    return low, high


def t_quantile(n_units: np.ndarray, tail: Tail) -> np.ndarray:
    return np.asarray(stdtrit(np.maximum(n_units - 1, 1), 1 - tail))


def unit_quantile(split: Groups, contrast: Contrast, tail: Tail) -> np.ndarray:
    """A handful of sentences that everyone reads is a design more than a sample, and must not veto all."""
    return t_quantile(np.fmax(split.effective_speakers(contrast.series), MIN_SPEAKERS), tail)


def _variances(contrast: Contrast, groups: Groups, whole: Groups) -> tuple[np.ndarray, np.ndarray]:
    """Each effect's variance were its cells independent, and how concentrated it is in a few of them."""
    series, baseline = contrast.series, contrast.baseline
    if baseline:
        own = groups.total(np.square(groups.pulls(series) - groups.pulls(baseline)))
        return own, 1 / groups.effective_speakers(series)
    own = _squared_distance(groups, groups.pulls(series), whole.pulls(series))
    return own, _squared_distance(groups, groups.shares(series), whole.shares(series))


def _wilson(rate: float, margin: np.ndarray, is_share: bool) -> tuple[np.ndarray, np.ndarray]:
    """Lopsided, because a sample with few errors also understates their variance."""
    skew = np.nan_to_num(divide(margin**2, np.array(rate * (1 - rate) if is_share else rate)))
    centre, reach, scale = rate + skew / 2, np.sqrt(margin**2 + skew**2 / 4), 1 + skew * is_share
    return (centre - reach) / scale, (centre + reach) / scale


def _squared_distance(groups: Groups, by_cell: np.ndarray, by_pool: np.ndarray) -> np.ndarray:
    """Over all pools, where a group's value is 0 in those that it has no cell in."""
    alike = by_pool.take(groups.cell_pools)
    return np.asarray(np.maximum(groups.total(by_cell * (by_cell - 2 * alike)) + by_pool @ by_pool, 0))
