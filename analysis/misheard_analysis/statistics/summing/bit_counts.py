"""Counts subgroups' rows in their items' bit sets, skipping the words that a whole family has empty."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from misheard_analysis.statistics.summing.blocks import run_starts

_WORDS_AT_ONCE = (
    131_072  # they stay in the processor's cache, and calls are long enough to let another thread run
)
_WORDS_IN_A_SHORT_RUN = 24
_WORDS_WORTH_A_LOOP = 8192
_WORDS_WORTH_SKIPPING = 40_000


class Families(NamedTuple):
    """Subgroups that each add an item to a parent. Items are unsigned positions of bit sets: 0 has every row.

    `parents` are in sorted order, with ascending items and then 0. Each has `sizes` of the `added` in turn,
    which come after its own.
    """

    parents: np.ndarray
    sizes: np.ndarray
    added: np.ndarray

    def only(self, is_kept: np.ndarray) -> Families:
        return Families(self.parents[is_kept], self.sizes[is_kept], self.added[is_kept.repeat(self.sizes)])


def bit_counts(bits: np.ndarray, families: Families, starts: np.ndarray) -> np.ndarray:
    """For each subgroup, its bits from each of these words up to the next."""
    parents, sizes, added = families
    if not parents.shape[1] or len(added) * bits.shape[1] < _WORDS_WORTH_SKIPPING:
        return _counted(bits, families, starts)
    runs, ends = run_starts(parents[:, 0]), np.append(0, sizes.cumsum())
    counts = np.empty((len(added), len(starts)), np.uint32)
    is_left = np.ones(len(parents), bool)
    for run in np.flatnonzero(np.diff(ends[runs]) * bits.shape[1] >= _WORDS_WORTH_SKIPPING).tolist():
        first, last = runs[run : run + 2]
        item, own = parents[first, 0], slice(ends[first], ends[last])
        is_kept = bits[item] != 0
        is_kept[starts] = True
        n_kept = np.count_nonzero(is_kept)
        others = parents[first:last, 1:], added[own]
        # The bit sets up to the first that is needed are not copied. Unsigned, so 0 wraps round.
        before = min(int((each - 1).min(initial=len(bits) - 1)) for each in others)
        n_skipped = (own.stop - own.start) * (len(is_kept) - n_kept)
        if n_skipped > (len(bits) - before) * n_kept + _WORDS_WORTH_SKIPPING:
            words = np.flatnonzero(is_kept)
            within = bits[before:].take(words, axis=1)
            within[0] = bits[item].take(words)
            within[1:] &= within[0]
            rest_of_parents, rest_added = (np.maximum(each, before) - before for each in others)
            rest = Families(rest_of_parents, sizes[first:last], rest_added)
            counts[own] = bit_counts(within, rest, np.searchsorted(words, starts))
            is_left[first:last] = False
    counts[is_left.repeat(sizes)] = _counted(bits, families.only(is_left), starts)
    return counts


def _counted(bits: np.ndarray, families: Families, starts: np.ndarray) -> np.ndarray:
    longest = int(np.diff(starts, append=bits.shape[1]).max()) * 64
    counts = np.empty((len(families.added), len(starts)), np.uint16 if longest < 2**16 else np.uint32)
    count = _count_one_by_one if bits.shape[1] > _WORDS_WORTH_A_LOOP else _count_together
    count(bits, families, starts, counts)
    return counts


def _count_together(bits: np.ndarray, families: Families, starts: np.ndarray, counts: np.ndarray) -> None:
    parents, sizes, added = families
    step, ends = _WORDS_AT_ONCE // bits.shape[1], np.append(0, sizes.cumsum())
    parent_of = (np.arange(len(parents)) % step).repeat(sizes)
    for first in range(0, len(parents), step):
        columns = [column for column in parents[first : first + step].T if column.any()]
        shared = bits.take(columns.pop() if columns else np.zeros(min(step, len(parents)), int), axis=0)
        for column in columns:
            shared &= bits.take(column, axis=0)
        end = ends[min(first + step, len(parents))]
        for start in range(ends[first], end, step):
            part = slice(start, min(start + step, end))
            members = bits.take(added[part], axis=0)
            members &= shared.take(parent_of[part], axis=0)
            counts[part] = _run_counts(members, starts, counts.dtype)


def _run_counts(members: np.ndarray, starts: np.ndarray, kind: np.dtype) -> np.ndarray:
    if members.shape[1] > _WORDS_IN_A_SHORT_RUN * len(starts):
        return np.asarray(np.add.reduceat(np.bitwise_count(members), starts, 1, kind))
    # NumPy is slow to start each sum, so a few subgroups' counts are added side by side in one integer.
    n_lanes = 8 // kind.itemsize
    ones = np.zeros((-(-len(members) // n_lanes), members.shape[1], n_lanes), np.uint8)
    for lane in range(n_lanes):
        own = members[lane::n_lanes]
        np.bitwise_count(own, ones[: len(own), :, lane])
    sums = np.add.reduceat(ones.astype(kind).view(np.uint64), starts, 1).view(kind)
    return sums.transpose(0, 2, 1).reshape(-1, len(starts))[: len(members)]


def _count_one_by_one(bits: np.ndarray, families: Families, starts: np.ndarray, counts: np.ndarray) -> None:
    """Long bit sets are not worth copying side by side."""
    shared, members = np.empty((2, bits.shape[1]), bits.dtype)
    ones = np.empty(bits.shape[1], np.uint8)
    added, ends = families.added.tolist(), [0, *families.sizes.cumsum().tolist()]
    for items, own in zip(families.parents.tolist(), pairwise(ends), strict=True):
        first, *others = [item for item in items if item] or [0]
        parent = bits[first]
        for item in others:
            parent = np.bitwise_and(parent, bits[item], shared)
        for at in range(*own):
            np.bitwise_count(np.bitwise_and(parent, bits[added[at]], members), ones)
            np.add.reduceat(ones, starts, 0, counts.dtype, counts[at])
