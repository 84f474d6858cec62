"""Partly pooled values: each item's own, drawn toward what its other attributes lead one to expect."""

import numpy as np
from scipy.sparse import coo_array

from misheard_analysis.statistics.regression.comparisons import Comparisons
from misheard_analysis.statistics.regression.design import Design
from misheard_analysis.statistics.regression.inputs import Clusters, quotient
from misheard_analysis.statistics.regression.levels import Levels
from misheard_analysis.statistics.regression.margins import Noise

_ROUNDS = 3
_SPREADS = np.geomspace(1e-3, 2, 40)  # the standard deviations tried, as multiples of the largest gap
_MAX_ITEMS_FOR_SPREAD = 1000


class Shrinker:
    """`pool_weights` has a row for each pool of speakers, and a column for each group."""

    def __init__(
        self,
        levels: Levels,
        design: Design,
        comparisons: Comparisons,
        speakers: Clusters,
        weights: np.ndarray,
        pool_weights: np.ndarray,
    ) -> None:
        self._levels, self._design, self._row_weights = levels, design, weights
        self._gram = levels.members.T @ comparisons.gram @ levels.members
        self._group_weights = comparisons.weights
        self.weights = self._by_item(comparisons.weights, levels.rare_totals(weights))
        rare_squares = np.zeros(len(self.weights))
        for rare in levels.rare:
            places = (rare.items, speakers.codes.take(rare.rows))
            by_speaker = coo_array(
                (weights.take(rare.rows), places), (len(self.weights), len(speakers))
            ).tocsr()
            rare_squares += by_speaker.power(2).sum(axis=1)
        # 1 / n, for an item of n like speakers.
        self._concentrations = quotient(
            self._by_item(np.sum(pool_weights**2, axis=0), rare_squares), self.weights**2
        )
        self._items_of_attributes = [
            np.flatnonzero((levels.attribute_of_item == attribute) & (self.weights > 0))
            for attribute in range(len(levels.sizes))
        ]

    def gaps(self, excess: np.ndarray, level_totals: np.ndarray, noise: Noise) -> np.ndarray:
        """`excess` is each numerator, less its share of the overall value. `level_totals` are its sums."""
        levels = self._levels
        totals = level_totals @ levels.members
        gaps = quotient(self._by_item(totals, levels.rare_totals(excess)), self.weights, np.nan)
        variances = noise.between * self._concentrations + quotient(noise.within, self.weights)
        if not variances.any():
            return gaps
        expected = np.zeros(len(gaps))
        for _ in range(_ROUNDS):
            expected = self._expected(totals, self._trust(gaps - expected, variances))
        return np.asarray(expected + self._trust(gaps - expected, variances) * (gaps - expected))

    def _trust(self, surprises: np.ndarray, variances: np.ndarray) -> np.ndarray:
        """The share of each item's surprise that is likely to be real, judged by its attribute's items."""
        trust = np.zeros(len(surprises))
        for items in self._items_of_attributes:
            some = items[:: 1 + len(items) // _MAX_ITEMS_FOR_SPREAD]
            spreads = _SPREADS * np.max(np.abs(surprises[some]) + np.sqrt(variances[some]), initial=0)
            totals = spreads[:, None] ** 2 + variances[some]
            fits = -0.5 * np.sum(np.log(totals) + surprises[some] ** 2 / totals, axis=1)
            chances = np.exp(fits - fits.max()) * spreads  # a flat prior, on a geometric grid
            trust[items] = chances / chances.sum() @ (1 / (1 + variances[items] / spreads[:, None] ** 2))
        return trust

    def _expected(self, totals: np.ndarray, trust: np.ndarray) -> np.ndarray:
        """Each item's gap from the other attributes' effects, which are fitted together and shrunk likewise."""
        levels = self._levels
        group_trust = np.zeros(len(totals))
        group_trust[levels.group_of_item] = trust * ~levels.is_rare
        penalties = np.abs(self._group_weights) * (1 / group_trust.clip(1e-9, 1 - 1e-6) - 1)
        effects = np.linalg.solve(self._gram + np.diag(np.where(penalties > 0, penalties, 1)), totals)
        effects *= self._group_weights > 0
        of_others = self._gram @ effects - self._group_weights * effects
        of_rare = np.zeros(len(trust))
        for rare in levels.rare:
            predicted = self._design.predict(levels.members @ effects, rare.rows)
            of_rare += np.bincount(rare.items, predicted * self._row_weights.take(rare.rows), len(trust))
        return quotient(self._by_item(of_others, of_rare), self.weights)

    def _by_item(self, of_groups: np.ndarray, of_rare_items: np.ndarray) -> np.ndarray:
        return np.where(self._levels.is_rare, of_rare_items, of_groups[self._levels.group_of_item])
