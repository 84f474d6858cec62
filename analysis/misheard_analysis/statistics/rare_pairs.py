"""Pairs of frequent items that are too rare to be searched. A release can ruin one and improve both items."""

import numpy as np

from misheard_analysis.statistics.contrasts import Contrast
from misheard_analysis.statistics.search import NOT_SEARCHED, Search
from misheard_analysis.statistics.series import divide
from misheard_analysis.statistics.summing.choice import block_sums

_MOST_ITEMS = 400  # which bounds the cost at 80,000 pairs
_PAIRS_AT_ONCE = 1024
_MOST_EACH_WAY = 5
_STANDS_OUT = 4  # in standard errors, were the utterances independent


class RarePairs:
    def __init__(self, search: Search) -> None:
        sample, pairs = search.sample, _unsearched_pairs(search)
        sums = np.zeros((len(sample.measures), len(pairs)))
        for indexes, by_block in block_sums(sample, pairs, _PAIRS_AT_ONCE) if len(pairs) else ():
            sums[:, indexes] = by_block.sum(axis=1)
        occurs = sums.any(axis=0)
        self._pairs, self._sums = pairs[occurs], sums[:, occurs]

    def __len__(self) -> int:
        return len(self._pairs)

    def most_changed(self, contrast: Contrast) -> list[list[int]]:
        """Each way, as a gain is also read from the new model to the old."""
        effects = contrast.effect(self._sums)
        strengths = np.nan_to_num(divide(effects, np.sqrt(contrast.expected_variance(self._sums))))
        chosen = []
        for signed in (strengths, -strengths):
            strongest = np.argsort(-signed, kind="stable")[:_MOST_EACH_WAY]
            chosen += self._pairs[strongest[signed[strongest] > _STANDS_OUT]].tolist()
        return chosen


def _unsearched_pairs(search: Search) -> np.ndarray:
    """None where the search has no pairs at all, as with a `max_length` of 1."""
    mined = search.subgroups[: search.n_mined]
    if mined.shape[1] < 2:
        return np.zeros((0, 2), np.int32)
    items = np.flatnonzero(search.subgroup_of_item != NOT_SEARCHED)[:_MOST_ITEMS]
    columns = np.array([search.sample.conditions[item].column for item in items.tolist()])
    pairs = items[np.argwhere(np.triu(columns[:, None] != columns))]
    searched = mined[search.lengths[: search.n_mined] == 2, :2].astype(np.int64)
    codes, searched_codes = (each[:, 0] << 32 | each[:, 1] for each in (pairs, searched))
    return np.asarray(pairs[~np.isin(codes, searched_codes)].astype(np.int32))
