"""Counts the miner's candidates, a level at a time. Items are positions among the frequent ones, from 1.

The first few attributes split the utterances into the cells of a grid, and the others' items have bit sets.
Candidates that differ only in the grid's items share one pass over the bits, which counts every cell.
"""

from collections.abc import Iterator
from functools import partial
from math import prod
from typing import NamedTuple

import numpy as np

from misheard_analysis.statistics.conditions import Conditions
from misheard_analysis.statistics.summing.bit_counts import Families, bit_counts
from misheard_analysis.statistics.summing.bit_sums import layered_bit_sets
from misheard_analysis.statistics.summing.blocks import Blocks, run_starts
from misheard_analysis.threads import in_parallel

# Summing a slot of the grid costs about as much as counting this many rows. The first attribute may have
# smaller cells, since the bit sets of thousands of items would cost more.
_ROWS_A_SLOT, _ROWS_A_FIRST_SLOT = 128, 8
_WORDS_AT_ONCE, _SLOTS_AT_ONCE = 4_000_000, 500_000


class Index(NamedTuple):
    """`bits` has a set for all the utterances, and one for each item that is not in the grid.

    A set runs over each layer's cells, which begin at the words `starts`. Its bits count for their layer's
    `weights`. Along each axis of the grid's `shape`, slot 0 stands for any cell, and the cells follow.
    A subgroup's slot is the sum of its items' `slots`, which begin with a 0 for no item.
    """

    bits: np.ndarray
    starts: np.ndarray
    weights: np.ndarray
    shape: np.ndarray
    slots: np.ndarray


def item_index(keys: np.ndarray, item_counts: list[int], width: int) -> Index:
    """An utterance is a column of `keys`. Each attribute has `width` of their 63 bits, highest first."""
    n = keys.shape[1]
    rows = Blocks([*keys], Conditions([]), [np.ones(n, np.uint8)], np.array([0, n])).merged()
    codes, kind = [], np.min_scalar_type(sum(item_counts) + 1)
    for place in range(len(item_counts)):
        word, field = divmod(place, 63 // width)
        codes.append((rows.columns[word] >> (63 - width * (field + 1))).astype(kind) & (2**width - 1))
    shape = _grid_shape(codes, item_counts)
    in_grid, others = item_counts[: len(shape)], item_counts[len(shape) :]
    cells = np.zeros(len(rows), np.min_scalar_type(prod(shape)))
    for column, size in zip(codes, shape, strict=False):
        cells *= size
        cells += column
    order, firsts = np.argsort(cells, kind="stable"), np.cumsum([1, *others]).tolist()
    by_cell = Blocks(
        [column.take(order) + first for column, first in zip(codes[len(shape) :], firsts, strict=False)],
        Conditions(np.arange(len(others)).repeat(others).tolist()),
        [rows.measures[0].take(order)],
        np.append(0, np.bincount(cells, minlength=prod(shape)).cumsum()),
    )
    bits, starts, [weights] = layered_bit_sets(by_cell, np.arange(firsts[-1]))
    strides = [prod(size + 1 for size in shape[axis + 1 :]) for axis in range(len(shape))]
    slots = [code * stride for n, stride in zip(in_grid, strides, strict=True) for code in range(1, n + 1)]
    return Index(bits, starts, *(np.array(each, int) for each in (weights, shape, [0, *slots])))


def _grid_shape(codes: list[np.ndarray], item_counts: list[int]) -> list[int]:
    """Rare items share the last cell of their axis."""
    shape: list[int] = []
    for column, n_items in zip(codes, item_counts, strict=True):
        longer = [*shape, max(n_items, int(column.max()) + 1)]
        if prod(size + 1 for size in longer) * (_ROWS_A_SLOT if shape else _ROWS_A_FIRST_SLOT) > len(column):
            break
        shape = longer
    return shape


def candidate_sizes(
    index: Index, level: np.ndarray, indexes: np.ndarray, parents: np.ndarray, added: np.ndarray
) -> np.ndarray:
    """How many utterances each candidate has: the subgroup `parents[c]` with the item `added[c]`.

    `level` has the items of the subgroups `indexes`, which are consecutive numbers in any order.
    """
    level, parents = level[np.argsort(indexes)], parents - indexes.min()
    n_sets = len(index.bits)
    slot_of = np.pad(index.slots, (0, n_sets - 1)).astype(np.int32)
    set_of = np.pad(np.arange(n_sets, dtype=np.min_scalar_type(n_sets)), (len(index.slots) - 1, 0))
    slots = slot_of[level].sum(axis=1, dtype=np.int32).take(parents) + slot_of.take(added)
    # What is left of each parent without the grid's items. Unsigned, so 0 wraps round to the end and back.
    stems, stem_of = _distinct_rows(np.sort(set_of[level] - 1, axis=1) + 1)
    passes = (stem_of * n_sets).take(parents) + set_of.take(added)
    whole = index._replace(starts=index.starts[:: index.shape.prod()], shape=index.shape[:0])
    sizes = np.empty(len(added), np.uint32)
    for own, chosen in ((whole, slots == 0), (index, slots > 0)):
        parts = _parts(own, passes, np.flatnonzero(chosen))
        for part, found in in_parallel(partial(_counted, own, stems, passes, slots), parts):
            sizes[part] = found
    return sizes


def _distinct_rows(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As `np.unique` with its inverse, which is slow on rows."""
    order = np.lexsort(rows.T[::-1])
    starts, inverse = run_starts(*rows[order].T), np.empty(len(rows), np.int64)
    inverse[order] = np.arange(len(starts) - 1).repeat(np.diff(starts))
    return rows[order[starts[:-1]]], inverse


def _parts(index: Index, passes: np.ndarray, candidates: np.ndarray) -> Iterator[np.ndarray]:
    """The candidates of a few passes at a time, in order of their passes."""
    candidates = candidates[np.argsort(passes[candidates])]
    step = 1 + min(_WORDS_AT_ONCE // index.bits.shape[1], _SLOTS_AT_ONCE // (index.shape + 1).prod())
    return filter(len, np.split(candidates, run_starts(passes[candidates])[step::step]))


def _counted(
    index: Index, stems: np.ndarray, passes: np.ndarray, slots: np.ndarray, part: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    runs = run_starts(passes[part])
    stem_of, added = np.divmod(passes[part[runs[:-1]]], len(index.bits))
    firsts = run_starts(stem_of)
    families = Families(stems[stem_of[firsts[:-1]]], np.diff(firsts), added.astype(stems.dtype))
    counts = bit_counts(index.bits, families, index.starts)
    by_layer = counts.T.astype(np.int32, order="C").reshape(len(index.weights), *index.shape, -1)
    grid = np.einsum("l,l...", index.weights.astype(np.int32), by_layer)
    for axis in reversed(range(len(index.shape))):
        grid = np.concatenate([grid.sum(axis, np.int32, keepdims=True), grid], axis)
    return part, grid.reshape(-1, len(added))[slots[part], np.arange(len(added)).repeat(np.diff(runs))]
