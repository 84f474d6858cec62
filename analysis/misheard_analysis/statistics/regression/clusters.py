"""Speakers, recordings or prompts: utterances that are alike in ways that no attribute records."""

import numpy as np

from misheard_analysis.statistics.sample import MAX_POOLS
from misheard_analysis.statistics.series import divide

_STRIDE = 389  # odd, so that a unit's speakers all land in different pools


class Clusters:
    """Each row's cluster and pool, both counted from 0."""

    def __init__(self, codes: np.ndarray, pools: np.ndarray | None = None) -> None:
        self.codes = codes.astype(np.intp, copy=False)
        self.pools = self.codes % MAX_POOLS if pools is None else pools.astype(np.intp)
        self.sizes = np.bincount(self.codes)
        self.n_pools = int(self.pools.max()) + 1
        self.pool_of_cluster = self._any_one(self.pools)

    def __len__(self) -> int:
        return len(self.sizes)

    def totals(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.codes, values, len(self))

    def share_one_value(self, values: np.ndarray) -> np.ndarray:
        """Whether each utterance has the value of some one utterance of its cluster."""
        return np.asarray(self._any_one(values).take(self.codes) == values)

    def split_by(self, speakers: Clusters) -> Clusters:
        """Each speaker's part of each cluster, as pools. A cluster of one speaker stays in its own pool."""
        others = speakers.codes - self._any_one(speakers.codes).take(self.codes)
        return Clusters((self.pools + _STRIDE * others) % MAX_POOLS)

    def _any_one(self, values: np.ndarray) -> np.ndarray:
        one = np.zeros(len(self), values.dtype)
        one[self.codes] = values
        return one


def quotient(numerator: np.ndarray | float, denominator: np.ndarray, otherwise: float = 0) -> np.ndarray:
    """For sums over clusters, to which one without weight adds nothing."""
    return np.where(denominator > 0, divide(numerator, denominator), otherwise)
