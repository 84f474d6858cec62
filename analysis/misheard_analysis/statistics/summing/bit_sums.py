"""Every subgroup's sums within each block, by counting bits. For terms that are small counts.

Each binary digit of each measure is a layer: the rows where that digit is 1 (or 0, if those are fewer).
A subgroup's sum is a weighted count of its rows in each layer.
"""

from collections.abc import Iterator

import numpy as np

from misheard_analysis.statistics.summing.bit_counts import Families, bit_counts
from misheard_analysis.statistics.summing.bit_sets import bit_sets
from misheard_analysis.statistics.summing.blocks import Blocks, ranked
from misheard_analysis.threads import in_parallel

_FEW_CONDITIONS = 16  # the smaller the first columns, the more of them the rows can be sorted by
_SUBGROUPS_WORTH_SORTING = 2000


def is_worth_counting(blocks: Blocks) -> bool:
    """Matrix products cost about ten layers of all the rows, or three in one block, where rows merge."""
    if not blocks.has_only_counts:
        return False
    n_layers = 10 if len(blocks.block_starts) > 2 else 3
    n_bits = sum(np.count_nonzero(layer) for layer, _ in _layers(blocks))
    return bool(n_bits <= n_layers * len(blocks) + 100_000)


def bit_sums(blocks: Blocks, subgroups: np.ndarray, batch: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield some subgroups' indexes with their sums, of shape (measures, blocks, subgroups)."""
    ids, parents = ranked(blocks.conditions, subgroups, _FEW_CONDITIONS)
    added = parents.max(axis=1)
    parents[parents == added[:, None]] = 0
    bits, starts, weights = layered_bit_sets(blocks, ids, len(subgroups) > _SUBGROUPS_WORTH_SORTING)
    order, weights = np.lexsort(parents.T[::-1]), weights.astype(blocks.precision)

    def summed(indexes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        own = parents[indexes]
        firsts = np.flatnonzero(np.append(True, (own[1:] != own[:-1]).any(axis=1)))
        families = Families(own[firsts], np.diff(firsts, append=len(own)), added[indexes])
        counts = bit_counts(bits, families, starts)
        by_layer = counts.T.astype(weights.dtype, order="C").reshape(weights.shape[1], -1)
        return indexes, (weights @ by_layer).reshape(len(weights), -1, len(indexes))

    return in_parallel(summed, (order[start : start + batch] for start in range(0, len(order), batch)))


def layered_bit_sets(
    blocks: Blocks, ids: np.ndarray, is_worth_sorting: bool = True
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """As `bit_sets`, and what a row of each layer adds to each measure."""
    weights = np.hstack([weights for _, weights in _layers(blocks)])
    return *bit_sets(blocks, ids, (layer for layer, _ in _layers(blocks)), is_worth_sorting), weights


def _layers(blocks: Blocks) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each layer's rows, and a column of what one of them adds to each measure."""
    unit = np.eye(len(blocks.measures))[:, :, None]
    of_every_row = np.zeros_like(unit[0])
    for position, column in enumerate(blocks.measures):
        for digit in range(int(column.max()).bit_length()):
            layer, weights = column & (1 << digit) != 0, unit[position] * 2**digit
            if 2 * np.count_nonzero(layer) > len(layer):
                of_every_row += weights
                layer, weights = ~layer, -weights
            if layer.any():
                yield layer, weights
    if of_every_row.any() or not any(map(np.any, blocks.measures)):  # there must be one
        yield np.ones(len(blocks), bool), of_every_row
