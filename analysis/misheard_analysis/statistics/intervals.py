"""Groups' effects with their intervals, in which speakers are the independent units."""

import numpy as np
from scipy.special import stdtrit

from misheard_analysis.statistics.contrasts import Contrast
from misheard_analysis.statistics.groups import Groups
from misheard_analysis.statistics.sample import MAX_POOLS
from misheard_analysis.statistics.series import divide
from misheard_analysis.statistics.significance import ALPHA, own_share

_Z_FOR_80_PERCENT_POWER = 0.84
_USUAL_CRITICAL_VALUE = 3.3  # it rises to about this as speakers are added


class Estimates:
    """One contrast's divergence or gain in each group."""

    def __init__(self, contrast: Contrast, groups: Groups, whole: Groups) -> None:
        series, baseline = contrast.series, contrast.baseline
        self._contrast = contrast
        self._groups = groups
        self._whole = whole
        self._speakers = groups.effective_speakers(series)
        self.effects = contrast.effect(groups.sums)
        lowest, highest = series.limits
        if baseline:
            own = groups.total(np.square(groups.pulls(series) - groups.pulls(baseline)))
            concentration = 1 / self._speakers
            self._limits = (lowest - highest, highest - lowest)
        else:
            own = _squared_distance(groups, groups.pulls(series), whole.pulls(series))
            concentration = _squared_distance(groups, groups.shares(series), whole.shares(series))
            self._limits = (lowest - contrast.overall, highest - contrast.overall)
        self._own_errors = np.sqrt(own)
        self._expected_errors = np.sqrt(contrast.expected_variance(groups.sums, concentration))

    def intervals(self, n_groups: np.ndarray | int = 1) -> tuple[np.ndarray, np.ndarray]:
        """At 95%, for `n_groups` at once: the wider of the group's own and one like the whole set's."""
        contrast, tail = self._contrast, ALPHA / 2 / n_groups
        if contrast.is_copy:
            return self.effects, self.effects
        # A group of under two speakers cannot show that it is like the others, so it borrows no certainty.
        lenders = np.where(self._speakers < 2, 1, self._whole.effective_speakers(contrast.series))
        margins = np.maximum.reduce(
            [
                _t_quantile(self._speakers, tail) * self._own_errors,
                _t_quantile(lenders, tail) * self._expected_errors,
                _least_margins(contrast, self._groups, self._whole, tail),
            ]
        )
        low, high = np.clip([self.effects - margins, self.effects + margins], *self._limits)
        return low, high

    def further_speakers(self, critical_value: float) -> np.ndarray:
        """How many more would make an effect significant four times in five, if it is what it seems."""
        errors = np.maximum(self._own_errors, self._expected_errors)
        noise_per_speaker = self._speakers * np.square(divide(errors, np.abs(self.effects)))
        critical_value = critical_value if np.isfinite(critical_value) else 0
        target = max(critical_value, _USUAL_CRITICAL_VALUE) + _Z_FOR_80_PERCENT_POWER
        # The test statistic of n like speakers is √(n / (own share + noise)). A pool may stand for several.
        speakers_per_pool = np.maximum(1, self._groups.speakers[0] / MAX_POOLS)
        needed = target**2 * (own_share(self._contrast) + noise_per_speaker)
        further = (needed - self._speakers) * speakers_per_pool
        return np.asarray(np.clip(np.ceil(further), 1, 1e15))


def value_interval(contrast: Contrast, whole: Groups) -> tuple[np.ndarray, np.ndarray]:
    """The interval of a series' overall value. Speakers who happen to agree do not make it narrow."""
    series, tail = contrast.series, ALPHA / 2
    own = whole.total(np.square(whole.pulls(series)))
    within_speakers = divide(contrast.within, contrast.weight(whole.sums))
    margin = _t_quantile(whole.effective_speakers(series), tail) * np.sqrt(np.maximum(own, within_speakers))
    value, least = contrast.overall, _least_margins(contrast, whole, whole, tail)
    low, high = value - margin, value + margin
    if series.counts_errors:
        low, high = _wilson(value, margin, is_share=series.limits[1] == 1)
    low, high = np.clip([np.minimum(low, value - least), np.maximum(high, value + least)], *series.limits)
    return low, high


def _wilson(rate: float, margin: np.ndarray, is_share: bool) -> tuple[np.ndarray, np.ndarray]:
    """Lopsided, because a sample with few errors also understates their variance."""
    skew = np.nan_to_num(divide(margin**2, np.array(rate * (1 - rate) if is_share else rate)))
    centre, reach, scale = rate + skew / 2, np.sqrt(margin**2 + skew**2 / 4), 1 + skew * is_share
    return (centre - reach) / scale, (centre + reach) / scale


def _least_margins(contrast: Contrast, groups: Groups, whole: Groups, tail: np.ndarray | float) -> np.ndarray:
    weights = contrast.weight(groups.sums)
    if np.count_nonzero(whole.shares(contrast.series)) < 2:  # one speaker cannot show how speakers differ
        return np.full(len(weights), np.nan)
    # Seeing no error, or no disagreement, in n tries still allows a true rate of −ln(tail) / n.
    return divide(-np.log(tail) * contrast.series.counts_errors, weights)


def _squared_distance(groups: Groups, by_cell: np.ndarray, by_pool: np.ndarray) -> np.ndarray:
    """Over all pools, where a group's value is 0 in those that it has no cell in."""
    alike = by_pool.take(groups.cell_pools)
    return np.asarray(np.maximum(groups.total(by_cell * (by_cell - 2 * alike)) + by_pool @ by_pool, 0))


def _t_quantile(speakers: np.ndarray, tail: np.ndarray | float) -> np.ndarray:
    return np.asarray(stdtrit(np.maximum(speakers - 1, 1), 1 - tail))
