"""Counts the miner's candidates, a level at a time. Items are positions among the frequent ones, from 1."""

import numpy as np

from misheard_analysis.statistics.conditions import Conditions
from misheard_analysis.statistics.summing.bit_counts import Families, bit_counts
from misheard_analysis.statistics.summing.bit_sets import bit_sets
from misheard_analysis.statistics.summing.blocks import Blocks


def item_bit_sets(keys: np.ndarray, item_counts: list[int], width: int) -> np.ndarray:
    """One for all the utterances, and then one for each item.

    An utterance is a column of `keys`. Each attribute has `width` of their 63 bits, from the highest down.
    """
    if len(keys) == 1:
        keys = np.sort(keys)  # nearly as they will be clustered, which spares the cache
    columns, first, kind = [], 1, np.min_scalar_type(sum(item_counts) + 1)
    for place, n_items in enumerate(item_counts):
        word, field = divmod(place, 63 // width)
        codes = (keys[word] >> (63 - width * (field + 1))).astype(kind)
        columns.append((codes & (2**width - 1)) + first)
        first += n_items
    conditions = Conditions(np.arange(len(columns)).repeat(item_counts).tolist())
    blocks = Blocks(columns, conditions, [], np.array([0, keys.shape[1]]))
    return bit_sets(blocks, np.arange(first), [np.ones(len(blocks), bool)])[0]


def candidate_sizes(
    bits: np.ndarray, level: np.ndarray, indexes: np.ndarray, parents: np.ndarray, added: np.ndarray
) -> np.ndarray:
    """How many utterances each candidate has: the subgroup `parents[c]` with the item `added[c]`.

    `level` has the items of the subgroups `indexes`, which are consecutive numbers in any order.
    """
    level = level.astype(np.min_scalar_type(len(bits)))  # small numbers sort faster
    in_order = np.lexsort(level.T[::-1])
    places = np.empty(len(level), np.int32)
    places[indexes[in_order] - indexes.min()] = np.arange(len(level))
    family_of = places[parents - indexes.min()]
    order = np.argsort(family_of)
    families = Families(level[in_order], np.bincount(family_of, minlength=len(level)), added[order])
    sizes = np.empty(len(order), np.uint32)
    sizes[order] = bit_counts(bits, families.only(families.sizes > 0), np.zeros(1, int))[:, 0]
    return sizes
