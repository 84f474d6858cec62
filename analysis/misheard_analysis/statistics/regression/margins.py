"""The 95% margins of adjusted gaps, by speaker, and what shared recordings or prompts add to them."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from misheard_analysis.statistics.regression.clusters import Clusters, quotient
from misheard_analysis.statistics.regression.comparisons import Comparisons
from misheard_analysis.statistics.regression.design import Design
from misheard_analysis.statistics.regression.levels import Levels
from misheard_analysis.statistics.significance import MIN_SPEAKERS

TAIL = 0.025
_MIN_CLUSTERS = 3
_MIN_EFFECTIVE_CLUSTERS = 1.8  # two, of about one size
_ENOUGH_CLUSTERS = 30  # to show a group's own noise: past this, the whole set's counts less and less
_MAX_LEVERAGE = 0.9


@dataclass(frozen=True)
class Noise:
    """A cluster of weight w has a rate whose variance is `between + within / w`."""

    between: float
    within: float


class Margins:
    """What is worked out on creation depends on the denominators alone."""

    def __init__(
        self,
        levels: Levels,
        design: Design,
        comparisons: Comparisons,
        weights: np.ndarray,
        clusters: Clusters,
    ) -> None:
        self._design, self._comparisons, self._clusters = design, comparisons, clusters
        by_level = design.pool_totals(clusters, weights)
        self._pool_weights = pool_weights = by_level[:, :1]
        self.group_weights = by_group = by_level @ levels.members
        self._remainders = by_level @ comparisons.remainders
        # How far the fit follows a pool's own mean, and so hides its noise.
        leverages = quotient(np.sum(by_level @ comparisons.inverse * by_level, axis=1), pool_weights[:, 0])
        self._leverages = leverages.clip(0, 1)[:, None]

        self._cluster_weights = cluster_weights = clusters.totals(weights)
        squares = clusters.totals(weights * weights)
        self._freedoms = (1 - leverages.clip(0, 1))[clusters.pool_of_cluster] * (cluster_weights > 0)
        self._freedom = float(self._freedoms.sum())
        self._repeats = (cluster_weights - quotient(squares, cluster_weights)) * (clusters.sizes > 1)
        self._usual_weight = float(squares.sum()) / comparisons.total
        self._n_rows = int(np.count_nonzero(weights))
        self._n_fitted = float(np.sum(comparisons.inverse * comparisons.gram))

        # Each pool's share of a comparison: by its mean, and then by how the group splits it.
        of_means = quotient(quotient(self._remainders**2, pool_weights), comparisons.squares)
        splits = np.maximum(by_group * (1 - quotient(by_group, pool_weights)), 0) + 1e-9 * np.abs(
            pool_weights
        )
        self._parts = of_means + np.maximum(1 - of_means.sum(axis=0), 0) * splits / splits.sum(axis=0)
        self._effective = quotient(1, np.sum(self._parts**2, axis=0))
        self.rests_on_means = of_means.sum(axis=0) > 0.1
        self.n_used = int(np.count_nonzero(pool_weights))
        self.n_holding = np.count_nonzero(by_group > 0, axis=0)
        self.has_enough = (
            (self.n_holding >= _MIN_CLUSTERS)
            & (self._effective >= _MIN_EFFECTIVE_CLUSTERS)
            & ((self._freedom >= _MIN_EFFECTIVE_CLUSTERS) | ~self.rests_on_means)
        )
        self.concentrations = np.sum(self._remainders**2, axis=0)

    def noise(self, residuals: np.ndarray, is_fitted: bool = True) -> Noise:
        """By the method of moments, from the residuals of the regression, or else of the overall value."""
        weights, total = self._cluster_weights, self._comparisons.total
        freedoms = self._freedoms if is_fitted else (1 - weights / total) * (weights > 0)
        free_share = max(self._n_rows - (self._n_fitted if is_fitted else 1), 1) / self._n_rows
        overall = float(residuals @ residuals) / total / free_share
        if (repeats := freedoms @ self._repeats) <= 1e-6 * total:
            return Noise(0, overall)
        of_means = quotient(self._clusters.totals(residuals) ** 2, weights).sum()
        between = float(
            np.clip((of_means - freedoms.sum() * overall) / repeats, 0, overall / self._usual_weight)
        )
        return Noise(between, max(overall - between * self._usual_weight, 0))

    def of(self, gaps: np.ndarray, residuals: np.ndarray, noise: Noise) -> np.ndarray:
        usual = noise.between * self.concentrations + noise.within * self._comparisons.squares
        return self.wider(self.variances(gaps, residuals), np.abs(usual))

    def variances(self, gaps: np.ndarray, residuals: np.ndarray) -> np.ndarray:
        """Of each gap, were the pools independent."""
        comparisons = self._comparisons
        by_level = self._design.pool_totals(self._clusters, residuals)
        of_means = self._remainders * quotient(by_level[:, :1], self._pool_weights)
        of_splits = by_level @ comparisons.remainders - of_means
        pulls = comparisons.scales * (
            _unfitted(of_means, self._leverages) + _unfitted(of_splits, self._parts)
        )
        # Other speakers would also give the group another share of the whole.
        excess = self.group_weights - comparisons.shares * self._pool_weights
        pulls -= excess * quotient(gaps, comparisons.total - comparisons.weights)
        return np.asarray(np.sum(pulls**2, axis=0))

    def wider(self, own: np.ndarray, usual: np.ndarray, least_freedom: np.ndarray | int = 1) -> np.ndarray:
        """Of two margins: by the group's own variance, and as if it were as noisy as the whole set."""
        usual = usual * self._comparisons.scales**2 / np.maximum(self._effective / _ENOUGH_CLUSTERS, 1)
        lenders = np.maximum(self._freedom, np.minimum(self._effective, 2))
        freedoms = np.maximum([self._effective, lenders], least_freedom)
        return np.asarray(np.max(stdtrit(freedoms, 1 - TAIL) * np.sqrt([own, usual]), axis=0))


class UnitMargins:
    """Two-way clustering: the variance among units, less that among each speaker's parts of them."""

    def __init__(self, whole: Margins, parts: Margins) -> None:
        self._whole, self._parts = whole, parts
        # A handful of sentences that every group reads is a design more than a sample, and must not veto all.
        is_within = ~whole.rests_on_means
        self._least_freedom = np.where(is_within, MIN_SPEAKERS, 1)
        self.has_enough = whole.has_enough | is_within & (whole.n_holding >= min(_MIN_CLUSTERS, whole.n_used))

    def added_squares(self, gaps: np.ndarray, residuals: np.ndarray) -> np.ndarray:
        """What the unit adds to the square of each margin by speaker."""
        whole, parts = self._whole, self._parts
        own = whole.variances(gaps, residuals) - parts.variances(gaps, residuals)
        usual = whole.noise(residuals).between * (whole.concentrations - parts.concentrations)
        return np.asarray(whole.wider(np.maximum(own, 0), np.maximum(usual, 0), self._least_freedom) ** 2)


def _unfitted(pulls: np.ndarray, leverages: np.ndarray) -> np.ndarray:
    """Residuals are smaller than errors, by what the fit took (Bell and McCaffrey)."""
    return np.asarray(pulls / np.sqrt(1 - np.minimum(leverages, _MAX_LEVERAGE)))
