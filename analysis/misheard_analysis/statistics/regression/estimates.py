"""From a study's arrays to each item's adjusted gap, interval and partly pooled value."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from misheard_analysis.statistics.regression.comparisons import ALL_BUT_REPEATED, Comparisons
from misheard_analysis.statistics.regression.design import Design
from misheard_analysis.statistics.regression.inputs import Attribute, Clusters, Outcome, quotient
from misheard_analysis.statistics.regression.levels import Levels
from misheard_analysis.statistics.regression.margins import TAIL, Margins
from misheard_analysis.statistics.regression.shrinking import Shrinker

_WIDEST_MARGIN = 0.5


class Doubt(IntEnum):
    """Why an item has no interval. For the last two, it has no estimate either."""

    NONE = 0
    FEW_SPEAKERS = 1
    FEW_RECORDINGS = 2
    RARE = 3
    INSEPARABLE = 4
    NO_VALUE = 5


@dataclass(frozen=True)
class ItemEstimates:
    """A value for each item, attribute after attribute. NaN stands for none."""

    adjusted_divergence: np.ndarray
    ci_low: np.ndarray
    ci_high: np.ndarray
    shrunk_value: np.ndarray
    doubt: np.ndarray
    closest_attribute: np.ndarray


class Regression:
    """`speakers` and `recordings` are keys that are equal within one."""

    def __init__(
        self, attributes: list[Attribute], speakers: np.ndarray, recordings: np.ndarray | None = None
    ) -> None:
        self.speakers = Clusters(speakers)
        self.clusterings = {Doubt.FEW_SPEAKERS: self.speakers}
        if recordings is not None:
            clusters = Clusters(recordings)
            if len(clusters) > 1 and not clusters.share_one_value(self.speakers.codes).all():
                self.clusterings[Doubt.FEW_RECORDINGS] = clusters
        self.levels = Levels(attributes, self.speakers)
        self.design = Design(self.levels)

    def estimates(self, denominators: np.ndarray, outcomes: Iterable[Outcome]) -> Iterator[ItemEstimates]:
        """For each of the outcomes that have these denominators."""
        weights = np.asarray(denominators, float)
        if weights.sum() > 0:
            return map(_Fit(self, weights).estimates, outcomes)
        nothing = np.full(len(self.levels.is_rare), np.nan)
        doubts, closest = np.full(len(nothing), Doubt.NO_VALUE), np.zeros(len(nothing), int)
        return (ItemEstimates(nothing, nothing, nothing, nothing, doubts, closest) for _ in outcomes)


class _Fit:
    def __init__(self, regression: Regression, weights: np.ndarray) -> None:
        levels, design = self._levels, self._design = regression.levels, regression.design
        self._weights = weights
        self._comparisons = comparisons = Comparisons(levels, design, weights)
        self._margins = {
            doubt: Margins(levels, design, comparisons, clusters, weights)
            for doubt, clusters in regression.clusterings.items()
        }
        pool_weights = self._margins[Doubt.FEW_SPEAKERS].group_weights
        self._shrinker = Shrinker(levels, comparisons, regression.speakers, weights, pool_weights)
        self._closest = comparisons.closest_attributes()[levels.group_of_item]

    def estimates(self, outcome: Outcome) -> ItemEstimates:
        levels, comparisons = self._levels, self._comparisons
        overall = float(outcome.numerators.sum()) / comparisons.total
        excess = outcome.numerators - overall * self._weights
        totals = self._design.totals(excess)
        gaps = comparisons.scales * (totals @ comparisons.remainders)
        residuals = excess - self._weights * self._design.predict(comparisons.inverse @ totals)
        noises = {doubt: margins.noise(residuals) for doubt, margins in self._margins.items()}

        # Seeing no error in n tries still allows a true rate of −ln(tail) / n.
        widest = -np.log(TAIL) * comparisons.scales * outcome.counts_errors
        doubts = np.full(len(gaps), Doubt.NONE)
        for doubt, margins in self._margins.items():
            widest = np.maximum(widest, margins.of(gaps, residuals, noises[doubt]))
            says_nothing = outcome.counts_errors & (widest > np.maximum(_WIDEST_MARGIN, np.abs(gaps)))
            doubts[(doubts == Doubt.NONE) & (says_nothing | ~margins.has_enough)] = doubt
        # A group that other attributes all but repeat has no estimate, unless enough speakers set it apart.
        is_repeated = (comparisons.retained < ALL_BUT_REPEATED) & (doubts != Doubt.NONE)
        is_repeated |= ~comparisons.is_distinct
        doubts[is_repeated & ~comparisons.is_everything] = Doubt.INSEPARABLE

        gaps, widest, doubts = (values[levels.group_of_item] for values in (gaps, widest, doubts))
        # A rare item is as far from the other rare ones as the fit leaves it.
        gaps += quotient(levels.rare_totals(residuals), self._shrinker.weights)
        is_rare = levels.is_rare & (doubts != Doubt.INSEPARABLE)
        doubts[is_rare] = np.where(levels.is_one_speaker, Doubt.FEW_SPEAKERS, Doubt.RARE)[is_rare]
        doubts[self._shrinker.weights <= 0] = Doubt.NO_VALUE
        gaps[doubts >= Doubt.INSEPARABLE] = np.nan
        widest[doubts != Doubt.NONE] = np.nan

        lowest, highest = outcome.limits
        published = np.clip(overall, lowest, highest)
        gap, low, high = (
            np.clip(overall + np.array([gaps, gaps - widest, gaps + widest]), lowest, highest) - published
        )
        raw_noise = self._margins[Doubt.FEW_SPEAKERS].noise(excess, is_fitted=False)
        shrunk = overall + self._shrinker.gaps(excess, totals, raw_noise, noises[Doubt.FEW_SPEAKERS])
        return ItemEstimates(gap, low, high, shrunk.clip(lowest, highest), doubts, self._closest)
