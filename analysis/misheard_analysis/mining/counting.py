"""Counts the miner's candidates, a level at a time. Items are positions among the frequent ones, from 1."""

import numpy as np

from misheard_analysis.statistics.conditions import Conditions
from misheard_analysis.statistics.summing.bit_counts import Families, bit_counts
from misheard_analysis.statistics.summing.bit_sums import layered_bit_sets
from misheard_analysis.statistics.summing.blocks import Blocks, run_starts


def item_bit_sets(keys: np.ndarray, item_counts: list[int], width: int) -> np.ndarray:
    """One for all the utterances, one for each item, and last, what each word's bits count for.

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
    blocks = Blocks(columns, conditions, [np.ones(keys.shape[1], np.uint8)], np.array([0, keys.shape[1]]))
    bits, starts, [weights] = layered_bit_sets(blocks.merged(), np.arange(first))
    by_word = weights.astype(np.int64).repeat(np.diff(starts, append=bits.shape[1]))
    return np.vstack([bits, by_word.view(np.uint64)])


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
    starts, sizes = run_starts(bits[-1])[:-1], np.empty(len(order), np.uint32)
    counts = bit_counts(bits[:-1], families.only(families.sizes > 0), starts)
    sizes[order] = counts @ bits[-1, starts].view(np.int64)
    return sizes
