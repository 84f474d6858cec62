"""How each group is set against like utterances. Models with the same denominators share this.

Take a group's 0/1 column, less what the other attributes predict of it. The outcome's slope on that remainder
is the group's coefficient in a weighted regression on it and those attributes (Frisch, Waugh and Lovell).
"""

import numpy as np

from misheard_analysis.statistics.regression.design import Design
from misheard_analysis.statistics.regression.inputs import quotient
from misheard_analysis.statistics.regression.levels import Levels

_RIDGE = 1e-8  # settles levels that repeat others, and moves nothing else


class Comparisons:
    def __init__(self, levels: Levels, design: Design, weights: np.ndarray) -> None:
        self._levels = levels
        self.gram = design.gram(weights)
        self.total = float(self.gram[0, 0])
        self.weights = self.gram[0] @ levels.members
        self.shares = self.weights / self.total
        self.inverse = _ridge_inverse(self.gram)
        # Each group's remainder (column), as a sum of levels (rows).
        self.remainders = np.zeros_like(levels.members)
        for attribute in range(len(levels.sizes)):
            own, groups = levels.attribute_of_level == attribute, levels.attribute_of_group == attribute
            columns = self.inverse[:, own]
            self.remainders[:, groups] = columns @ np.linalg.solve(
                columns[own], levels.members[own][:, groups]
            )
        self.information = np.sum(self.remainders * (self.gram @ self.remainders), axis=0)
        # The share of the group's contrast with the rest that the other attributes leave.
        self.retained = quotient(self.information, self.weights * (1 - self.shares), 1)
        self.is_everything = np.isclose(self.shares, 1, rtol=0, atol=1e-12)
        self.is_distinct = (self.retained > 1e-6) & (self.weights > 0) & ~self.is_everything
        # A slope is a gap from the rest. A divergence is a gap from the whole, which holds the group too.
        self.scales = quotient(1 - self.shares, self.information) * self.is_distinct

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


def _ridge_inverse(gram: np.ndarray) -> np.ndarray:
    sizes = np.abs(gram.diagonal())
    roots = np.sqrt(np.where(sizes > 0, sizes, gram[0, 0]))
    scale = np.outer(roots, roots)
    ridge = np.diag(_RIDGE * (np.arange(len(gram)) > 0))
    return np.asarray(np.linalg.inv(gram / scale + ridge) / scale)
