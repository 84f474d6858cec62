"""What the regression is given: plain arrays, with a value for each utterance."""

from dataclasses import dataclass

import numpy as np

# Speakers beyond this are dealt into pools. A union of independent speakers is independent too.
MAX_POOLS = 1024


@dataclass(frozen=True)
class Attribute:
    """`items` counts from 0, with none unused. `measure` is what a numeric attribute's bins were cut from."""

    items: np.ndarray
    measure: np.ndarray | None = None


@dataclass(frozen=True)
class Outcome:
    """One model's metric: its numerators, and the values that it can take."""

    numerators: np.ndarray
    limits: tuple[float, float] = (0, np.inf)
    counts_errors: bool = True


class Clusters:
    """Speakers or recordings: utterances that are alike in ways that no attribute records."""

    def __init__(self, keys: np.ndarray) -> None:
        self.codes = np.unique(keys, return_inverse=True)[1]
        self.sizes = np.bincount(self.codes)
        self.n_pools = min(len(self.sizes), MAX_POOLS)
        self.pool_of_cluster = np.arange(len(self.sizes)) % MAX_POOLS
        self.pools = self.codes if len(self.sizes) <= MAX_POOLS else self.pool_of_cluster.take(self.codes)

    def __len__(self) -> int:
        return len(self.sizes)

    def totals(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.codes, values, len(self))

    def share_one_value(self, values: np.ndarray) -> np.ndarray:
        """Whether each utterance has the value of some one utterance of its cluster."""
        one = np.empty(len(self), values.dtype)
        one[self.codes] = values
        return np.asarray(one.take(self.codes) == values)


def quotient(
    numerator: np.ndarray | float, denominator: np.ndarray | float, otherwise: float = 0
) -> np.ndarray:
    """`otherwise` where the denominator is not positive."""
    is_positive = np.greater(denominator, 0)
    return np.where(is_positive, numerator / np.where(is_positive, denominator, 1), otherwise)
