"""Partly pooled values: each item's own, drawn toward a coarser attribute's, or else the whole set's."""

import numpy as np
from scipy.sparse import coo_array

from misheard_analysis.statistics.regression.clusters import Clusters, quotient
from misheard_analysis.statistics.regression.comparisons import Comparisons
from misheard_analysis.statistics.regression.levels import Levels
from misheard_analysis.statistics.regression.margins import Noise
from misheard_analysis.statistics.series import divide

_SPREADS = np.geomspace(1e-3, 2, 40)  # the standard deviations tried, as multiples of the largest gap
_MAX_ITEMS_FOR_SPREAD = 1000
_MOST_BORROWED = 2  # in speakers: like large items do not show that a small one is like them
_NESTED = 0.7  # an attribute lies within another if it settles this much of it


class Shrinker:
    """`pool_weights` has a row for each pool of speakers, and a column for each group."""

    def __init__(
        self,
        levels: Levels,
        comparisons: Comparisons,
        speakers: Clusters,
        weights: np.ndarray,
        pool_weights: np.ndarray,
    ) -> None:
        self._levels, self._row_weights = levels, weights
        self._gram = levels.members.T @ comparisons.gram @ levels.members
        self.weights = self._by_item(comparisons.weights, levels.rare_totals(weights))
        rare_squares = np.zeros(len(self.weights))
        for rare in levels.rare:
            places = (rare.items, speakers.codes.take(rare.rows))
            by_speaker = coo_array((weights.take(rare.rows), places), (len(self.weights), len(speakers)))
            rare_squares += by_speaker.tocsr().power(2).sum(axis=1)
        squares = self._by_item(np.sum(pool_weights**2, axis=0), rare_squares)
        self._concentrations = quotient(squares, self.weights**2)  # 1 / n, for an item of n like speakers
        self._items = [
            np.flatnonzero((levels.attribute_of_item == attribute) & (self.weights > 0))
            for attribute in range(len(levels.sizes))
        ]
        self._parents = self._find_parents(comparisons)

    def gaps(
        self, excess: np.ndarray, level_totals: np.ndarray, raw: Noise, unexplained: Noise
    ) -> np.ndarray:
        """`excess` is each numerator, less its share of the overall value. `level_totals` are its sums."""
        levels = self._levels
        totals = self._by_item(level_totals @ levels.members, levels.rare_totals(excess))
        gaps = divide(totals, self.weights)
        if not (raw.between or raw.within):
            return gaps
        shrunk = gaps.copy()
        for attribute in np.argsort([len(items) for items in self._items], kind="stable").tolist():
            items = self._items[attribute]
            weights, concentrations = self.weights[items], self._concentrations[items]
            # Speakers of one item differ by less than all speakers do, by what the attribute explains.
            chance = raw.between * concentrations + raw.within / weights
            explained = max(np.average(gaps[items] ** 2 - chance, weights=weights), 0)
            between = max(raw.between - explained, unexplained.between)
            expected = self._expected(attribute, shrunk)[items]
            surprises = gaps[items] - expected
            trust = _trust(surprises, concentrations, Noise(between, raw.within), weights)
            shrunk[items] = expected + trust * surprises
        return shrunk

    def _find_parents(self, comparisons: Comparisons) -> dict[int, int]:
        """For each attribute that lies within coarser ones, as accent does in country, the finest of them."""
        levels = self._levels
        belongs = np.equal.outer(levels.attribute_of_group, np.arange(len(self._items))) * 1.0
        weights = comparisons.weights.copy()
        weights[levels.group_of_item[levels.is_rare]] = 0  # rare items, taken together, lie within nothing
        # How often two utterances that share one attribute (row) also share another (column).
        agreement = belongs.T @ quotient(self._gram**2, weights[:, None]) @ belongs
        agreement = quotient(agreement, (weights @ belongs)[:, None])
        shares = quotient(belongs.T * (weights > 0) @ self._gram, (weights @ belongs)[:, None])
        by_chance = shares**2 @ belongs
        n_items = np.array([len(items) for items in self._items])
        is_within = (quotient(agreement - by_chance, 1 - 1e-9 - by_chance) > _NESTED) & np.greater.outer(
            n_items, n_items
        )
        return {child: int(np.argmax(row * n_items)) for child, row in enumerate(is_within) if row.any()}

    def _expected(self, attribute: int, shrunk: np.ndarray) -> np.ndarray:
        """The pooled gap of the parent's items that each item's utterances have."""
        levels, expected = self._levels, np.zeros(len(shrunk))
        if (parent := self._parents.get(attribute)) is None:
            return expected
        items = self._items[parent]
        of_groups = np.bincount(levels.group_of_item[items], (shrunk * self.weights)[items], len(self._gram))
        of_groups = quotient(of_groups, self._gram.diagonal())
        of_levels = (levels.members @ of_groups)[levels.attribute_of_level == parent]
        for rare in levels.rare:
            own = of_levels.take(levels.codes[parent].take(rare.rows)) * self._row_weights.take(rare.rows)
            expected += np.bincount(rare.items, own, len(shrunk))
        return quotient(self._by_item(self._gram @ of_groups, expected), self.weights)

    def _by_item(self, of_groups: np.ndarray, of_rare_items: np.ndarray) -> np.ndarray:
        return np.where(self._levels.is_rare, of_rare_items, of_groups[self._levels.group_of_item])


def _trust(
    surprises: np.ndarray, concentrations: np.ndarray, noise: Noise, weights: np.ndarray
) -> np.ndarray:
    """The share of each item's surprise that is likely to be real, judged by all of its attribute's items."""
    variances = noise.between * concentrations + noise.within / weights
    some = slice(None, None, 1 + len(surprises) // _MAX_ITEMS_FOR_SPREAD)
    spreads = _SPREADS * np.max(np.abs(surprises[some]) + np.sqrt(variances[some]))
    totals = spreads[:, None] ** 2 + variances[some]
    # Student's t, since the mean of a few speakers has heavy tails.
    freedoms = 3 + 1 / concentrations[some]
    misfits = np.log(totals) + (freedoms + 1) * np.log1p(surprises[some] ** 2 / totals / (freedoms - 2))
    misfits = misfits.sum(axis=1) / 2
    chances = np.exp(misfits.min() - misfits) * spreads  # a flat prior, on a geometric grid
    real = np.maximum(spreads[:, None] ** 2, noise.between / _MOST_BORROWED)
    return np.asarray(chances / chances.sum() @ (real / (real + variances)))
