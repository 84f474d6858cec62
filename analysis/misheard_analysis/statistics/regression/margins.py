"""The 95% margins of adjusted gaps, with speakers or recordings as the independent units."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from misheard_analysis.statistics.regression.comparisons import Comparisons
from misheard_analysis.statistics.regression.design import Design
from misheard_analysis.statistics.regression.inputs import Clusters, quotient
from misheard_analysis.statistics.regression.levels import Levels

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
        clusters: Clusters,
        weights: np.ndarray,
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
        rests_on_means = of_means.sum(axis=0) > 0.1
        self.has_enough = (
            (np.count_nonzero(by_group > 0, axis=0) >= _MIN_CLUSTERS)
            & (self._effective >= _MIN_EFFECTIVE_CLUSTERS)
            & ((self._freedom >= _MIN_EFFECTIVE_CLUSTERS) | ~rests_on_means)
        )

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
        """The wider of the group's own margin and that of a group as noisy as the whole set."""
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
        own = _t_quantile(self._effective) * np.sqrt(np.sum(pulls**2, axis=0))
        usual = noise.between * np.sum(self._remainders**2, axis=0) + noise.within * comparisons.squares
        usual *= _ENOUGH_CLUSTERS / np.maximum(self._effective, _ENOUGH_CLUSTERS)
        lenders = np.maximum(self._freedom, np.minimum(self._effective, 2))
        return np.asarray(np.maximum(own, _t_quantile(lenders) * comparisons.scales * np.sqrt(np.abs(usual))))


def _unfitted(pulls: np.ndarray, leverages: np.ndarray) -> np.ndarray:
    """Residuals are smaller than errors, by what the fit took (Bell and McCaffrey)."""
    return np.asarray(pulls / np.sqrt(1 - np.minimum(leverages, _MAX_LEVERAGE)))


def _t_quantile(freedom: np.ndarray) -> np.ndarray:
    return np.asarray(stdtrit(np.maximum(freedom, 1), 1 - TAIL))
