"""From a study's arrays to each item's adjusted gap, interval and partly pooled value."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import partial
from itertools import groupby
from operator import attrgetter

import numpy as np

from misheard_analysis.statistics.ranges import Numeric
from misheard_analysis.statistics.regression.clusters import Clusters, quotient
from misheard_analysis.statistics.regression.comparisons import ALL_BUT_REPEATED, Comparisons
from misheard_analysis.statistics.regression.design import Design
from misheard_analysis.statistics.regression.levels import Attribute, Levels
from misheard_analysis.statistics.regression.margins import TAIL, Margins, UnitMargins
from misheard_analysis.statistics.regression.shrinking import Shrinker
from misheard_analysis.statistics.sample import Sample
from misheard_analysis.statistics.series import Series

_WIDEST_MARGIN = 0.5


class Doubt(IntEnum):
    """Why an item has no interval. For the last two, it has no estimate either."""

    NONE = 0
    FEW_SPEAKERS = 1
    FEW_RECORDINGS = 2
    FEW_PROMPTS = 3
    RARE = 4
    INSEPARABLE = 5
    NO_VALUE = 6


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
    def __init__(self, sample: Sample, numerics: list[Numeric]) -> None:
        self._measures = sample.measures
        self.speakers = Clusters(sample.speakers, sample.pools)
        self.units = {Doubt[f"FEW_{unit.name.upper()}S"]: Clusters(unit.codes) for unit in sample.units}
        measures = {each.item_column: sample.columns[each.column] for each in numerics}
        attributes = [
            Attribute(items - items.min(), measures.get(position))
            for position, items in enumerate(sample.item_columns)
        ]
        self.levels = Levels(attributes, self.speakers)
        self.design = Design(self.levels)

    def estimates(self, all_series: list[Series]) -> Iterator[tuple[Series, ItemEstimates]]:
        """Series with the same denominators come together, and share most of the work."""
        nothing = np.full(len(self.levels.is_rare), np.nan)
        doubts, closest = np.full(len(nothing), Doubt.NO_VALUE), np.zeros(len(nothing), int)
        blank = ItemEstimates(nothing, nothing, nothing, nothing, doubts, closest)
        denominator = attrgetter("denominator")
        for position, sharing in groupby(sorted(all_series, key=denominator), denominator):
            weights = np.asarray(self._measures[position], float)
            fit = _Fit(self, weights) if weights.sum() > 0 else None
            for series in sharing:
                yield series, fit.estimates(series, self._measures[series.numerator]) if fit else blank


class _Fit:
    def __init__(self, regression: Regression, weights: np.ndarray) -> None:
        levels, design = self._levels, self._design = regression.levels, regression.design
        self._weights = weights
        self._comparisons = comparisons = Comparisons(levels, design, weights)
        margins = partial(Margins, levels, design, comparisons, weights)
        self._speakers = margins(regression.speakers)
        self._units = {
            doubt: UnitMargins(margins(unit), margins(unit.split_by(regression.speakers)))
            for doubt, unit in regression.units.items()
        }
        pool_weights = self._speakers.group_weights
        self._shrinker = Shrinker(levels, comparisons, regression.speakers, weights, pool_weights)
        self._closest = comparisons.closest_attributes()[levels.group_of_item]

    def estimates(self, series: Series, numerators: np.ndarray) -> ItemEstimates:
        levels, comparisons = self._levels, self._comparisons
        overall = float(numerators.sum()) / comparisons.total
        excess = numerators - overall * self._weights
        totals = self._design.totals(excess)
        gaps = comparisons.scales * (totals @ comparisons.remainders)
        residuals = excess - self._weights * self._design.predict(comparisons.inverse @ totals)
        noise = self._speakers.noise(residuals)

        squares = self._speakers.of(gaps, residuals, noise) ** 2
        steps = {Doubt.FEW_SPEAKERS: (squares, self._speakers.has_enough)}
        for doubt, unit in self._units.items():
            squares = squares + unit.added_squares(gaps, residuals)
            steps[doubt] = squares, unit.has_enough
        # Seeing no error in n tries still allows a true rate of −ln(tail) / n.
        least = -np.log(TAIL) * comparisons.scales * series.counts_errors
        doubts = np.full(len(gaps), Doubt.NONE)
        for doubt, (squares, has_enough) in steps.items():
            widest = np.maximum(least, np.sqrt(squares))
            says_nothing = series.counts_errors & (widest > np.maximum(_WIDEST_MARGIN, np.abs(gaps)))
            doubts[(doubts == Doubt.NONE) & (says_nothing | ~has_enough)] = doubt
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

        lowest, highest = series.limits
        published = np.clip(overall, lowest, highest)
        gap, low, high = (
            np.clip(overall + np.array([gaps, gaps - widest, gaps + widest]), lowest, highest) - published
        )
        raw_noise = self._speakers.noise(excess, is_fitted=False)
        shrunk = overall + self._shrinker.gaps(excess, totals, raw_noise, noise)
        return ItemEstimates(gap, low, high, shrunk.clip(lowest, highest), doubts, self._closest)
