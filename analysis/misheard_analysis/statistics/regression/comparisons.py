"""How each group is set against like utterances. Models with the same denominators share this.

A gap is a group's effect in a weighted regression on every attribute, less its attribute's mean effect. That
is a weighted sum of the utterances' errors, and each one's weight, its *remainder*, is a sum over its levels.
"""

import numpy as np

from misheard_analysis.statistics.regression.clusters import quotient
from misheard_analysis.statistics.regression.design import Design
from misheard_analysis.statistics.regression.levels import Levels

ALL_BUT_REPEATED = 0.1  # the share of a contrast that other attributes leave
_RIDGE = 1e-8  # settles levels that repeat others, and moves nothing else


class Comparisons:
    def __init__(self, levels: Levels, design: Design, weights: np.ndarray) -> None:
        self._levels = levels
        self.gram = design.gram(weights)
        self.total = float(self.gram[0, 0])
        self.weights = self.gram[0] @ levels.members
        self.shares = self.weights / self.total
        self.inverse = _ridge_inverse(self.gram)
        self.remainders = np.zeros_like(levels.members)  # a row for each level, and a column for each group
        kept = np.zeros(len(self.weights))
        for attribute in range(len(levels.sizes)):
            own, groups = levels.attribute_of_level == attribute, levels.attribute_of_group == attribute
            contrasts = levels.members[own][:, groups] - self.shares[groups]
            # The attribute's own part of the Gram matrix, less what the other attributes predict of it.
            unshared = np.linalg.inv(self.inverse[own][:, own])
            kept[groups] = np.sum(contrasts * (unshared @ contrasts), axis=0)
            restored = _restored(contrasts, unshared, self.gram[0, own])
            self.remainders[:, groups] = self.inverse[:, own] @ (unshared @ restored)
        by_level = self.gram @ self.remainders
        self.squares = np.sum(self.remainders * by_level, axis=0)
        # The share of the group's contrast with the rest that the other attributes leave.
        self.retained = quotient(kept, self.weights * (1 - self.shares), 1)
        self.is_everything = np.isclose(self.shares, 1, rtol=0, atol=1e-12)
        self.is_distinct = (self.retained > 1e-5) & (self.weights > 0) & ~self.is_everything
        # A group that alone is worse by 1 has a divergence of 1, less its share.
        self.scales = quotient(1 - self.shares, np.sum(levels.members * by_level, axis=0)) * self.is_distinct

    def closest_attributes(self) -> np.ndarray:
        """For each group, the other attribute that predicts most of it."""
        levels, weights = self._levels, self.gram[0]
        spreads = np.empty((len(levels.sizes), len(self.weights)))
        for attribute in range(len(levels.sizes)):
            own = levels.attribute_of_level == attribute
            shared = self.gram[own] @ levels.members
            spreads[attribute] = quotient(shared**2, weights[own, None]).sum(axis=0)
        spreads[levels.attribute_of_group, np.arange(len(self.weights))] = -np.inf
        return np.asarray(np.round(quotient(spreads, self.weights), 9).argmax(axis=0))


def _restored(contrasts: np.ndarray, unshared: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Scale up each direction of the contrasts by as much as the other attributes took from it.

    A direction that they take nearly whole stays out. So accents within countries are compared within each
    country, where a plain regression has no answer.
    """
    used = weights != 0
    roots = np.sqrt(np.abs(weights[used]))[:, None]
    left, directions = np.linalg.eigh(unshared[used][:, used] / roots / roots.T)
    restored = contrasts.copy()
    scaled = directions / np.maximum(np.abs(left), ALL_BUT_REPEATED)
    restored[used] = scaled @ (directions.T @ (roots * contrasts[used])) / roots
    return restored


def _ridge_inverse(gram: np.ndarray) -> np.ndarray:
    sizes = np.abs(gram.diagonal())
    roots = np.sqrt(np.where(sizes > 0, sizes, gram[0, 0]))
    scale = np.outer(roots, roots)
    ridge = np.diag(_RIDGE * (np.arange(len(gram)) > 0))
    return np.asarray(np.linalg.inv(gram / scale + ridge) / scale)
