"""Products with the regression's matrix of 0s and 1s, which is never built."""

from itertools import combinations
from math import isqrt, prod

import numpy as np

from misheard_analysis.statistics.regression.clusters import Clusters
from misheard_analysis.statistics.regression.levels import Levels

_MAX_CELLS = 256


class _Pack:
    """Several attributes under one code, so that one pass over the utterances serves them all."""

    def __init__(self, codes: list[np.ndarray], sizes: list[int], first_level: int) -> None:
        self.n_cells = prod(sizes)
        self.columns = slice(first_level, first_level + sum(sizes))
        self.cells = np.zeros(len(codes[0]), np.uint16)
        for column, size in zip(codes, sizes, strict=True):
            self.cells *= size
            self.cells += column.astype(np.uint16, copy=False)
        levels_of_cells = np.unravel_index(np.arange(self.n_cells), sizes)
        self.levels = np.hstack([np.eye(size)[own] for size, own in zip(sizes, levels_of_cells, strict=True)])

    def totals(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.cells, values, self.n_cells)

    def totals_by(self, keys: np.ndarray, n_keys: int, values: np.ndarray) -> np.ndarray:
        """A row for each key, and a column for each level."""
        pairs = np.multiply(keys, self.n_cells, dtype=np.intp)
        pairs += self.cells
        return np.asarray(np.bincount(pairs, values, n_keys * self.n_cells).reshape(n_keys, -1) @ self.levels)


class Design:
    def __init__(self, levels: Levels) -> None:
        codes, sizes = levels.codes, levels.sizes
        most_cells = min(_MAX_CELLS, isqrt(len(codes[0])))
        self._n_levels = 1 + sum(sizes)
        self._packs: list[_Pack] = []
        start = 0
        for end in range(1, len(sizes) + 1):
            if end == len(sizes) or prod(sizes[start : end + 1]) > most_cells:
                self._packs.append(_Pack(codes[start:end], sizes[start:end], 1 + sum(sizes[:start])))
                start = end

    def totals(self, values: np.ndarray) -> np.ndarray:
        """The sum in each level."""
        return np.concatenate([[values.sum()], *(pack.totals(values) @ pack.levels for pack in self._packs)])

    def pool_totals(self, clusters: Clusters, values: np.ndarray) -> np.ndarray:
        """A row for each pool, and a column for each level."""
        by_level = [pack.totals_by(clusters.pools, clusters.n_pools, values) for pack in self._packs]
        return np.column_stack([np.bincount(clusters.pools, values), *by_level])

    def gram(self, weights: np.ndarray) -> np.ndarray:
        """The weight that each two levels share."""
        gram = np.empty((self._n_levels, self._n_levels))
        for pack in self._packs:
            gram[pack.columns, pack.columns] = pack.levels.T * pack.totals(weights) @ pack.levels
        for one, other in combinations(self._packs, 2):
            shared = one.levels.T @ other.totals_by(one.cells, one.n_cells, weights)
            gram[one.columns, other.columns], gram[other.columns, one.columns] = shared, shared.T
        gram[0, 0] = weights.sum()
        gram[0] = gram[:, 0] = gram.diagonal().copy()
        return gram

    def predict(self, effects: np.ndarray) -> np.ndarray:
        """The sum of each utterance's levels' effects."""
        first, *others = self._packs
        total = (effects[0] + first.levels @ effects[first.columns]).take(first.cells)
        for pack in others:
            total += (pack.levels @ effects[pack.columns]).take(pack.cells)
        return np.asarray(total)
