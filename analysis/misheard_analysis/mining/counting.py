"""Counts the miner's candidates, a level at a time. Items are positions among the frequent ones, from 1."""

import numpy as np

from misheard_analysis.statistics.conditions import Conditions
from misheard_analysis.statistics.summing.bit_counts import Families, bit_counts
from misheard_analysis.statistics.summing.bit_sets import bit_sets
from misheard_analysis.statistics.summing.blocks import Blocks


def item_bit_sets(columns: list[np.ndarray], column_of_item: np.ndarray) -> np.ndarray:
    """One for all the utterances, and then one for each item. `columns` has 0 for an infrequent item."""
    blocks = Blocks(columns, Conditions(column_of_item.tolist()), [], np.array([0, len(columns[0])]))
    return bit_sets(blocks, np.arange(len(column_of_item) + 1), [np.ones(len(blocks), bool)])[0]


def candidate_sizes(
    bits: np.ndarray, level: np.ndarray, indexes: np.ndarray, parents: np.ndarray, added: np.ndarray
) -> np.ndarray:
    """How many utterances each candidate has: the subgroup `parents[c]` with the item `added[c]`.

    `level` has the items of the subgroups `indexes`, which are consecutive numbers in any order.
    """
    in_order = np.lexsort(level.T[::-1])
    places = np.empty(len(level), np.int32)
    places[indexes[in_order] - indexes.min()] = np.arange(len(level))
    family_of = places[parents - indexes.min()]
    order = np.argsort(family_of)
    families = Families(level[in_order], np.bincount(family_of, minlength=len(level)), added[order])
    sizes = np.empty(len(order), np.uint32)
    sizes[order] = bit_counts(bits, families.only(families.sizes > 0), np.zeros(1, int))[:, 0]
    return sizes
