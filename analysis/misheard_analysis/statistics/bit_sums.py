"""Every subgroup's sums within each block of speakers, by counting bits. For terms that are small counts.

Each binary digit of each measure is a layer: the rows where that digit is 1 (or 0, if those are fewer).
A subgroup's sum is a weighted count of its rows in each layer. Items are bit sets over all the layers,
in which each block of each layer starts on a new word.
"""

from collections.abc import Iterator
from itertools import groupby

import numpy as np

from misheard_analysis.statistics.sample import Sample

_WORD = 64
_WORDS_AT_ONCE = 32_768
_WORDS_WORTH_A_LOOP = 2048
_EXACT_IN_FLOAT32 = 2**24


def is_worth_counting(sample: Sample) -> bool:
    """Matrix products cost about as much as ten layers of all the rows."""
    if any(column.dtype.kind != "u" for column in sample.measures):
        return False
    n_bits = sum(np.count_nonzero(layer) for layer, _ in _layers(sample))
    return bool(n_bits <= 10 * len(sample) + 100_000 and sample.block_totals.max() < _EXACT_IN_FLOAT32)


def bit_sums(sample: Sample, subgroups: np.ndarray, batch: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield some subgroups' indexes with their sums, of shape (measures, blocks, subgroups)."""
    item_ids = np.flatnonzero(np.bincount(subgroups.ravel()))
    laid_out = [(*_bit_sets(sample, item_ids, layer), weights) for layer, weights in _layers(sample)]
    bits, n_words, weights = (np.hstack(parts) for parts in zip(*laid_out, strict=True))
    del laid_out
    starts = np.cumsum(n_words) - n_words
    count = _count_one_by_one if bits.shape[1] > _WORDS_WORTH_A_LOOP else _count_together
    order = np.lexsort(subgroups.T[::-1])
    for start in range(0, len(order), batch):
        indexes = order[start : start + batch]
        counts = count(bits, np.searchsorted(item_ids, subgroups[indexes]), starts)
        by_layer = counts.T.astype(np.float32, order="C").reshape(weights.shape[1], -1)
        yield indexes, (weights @ by_layer).reshape(len(weights), -1, len(indexes))


def _layers(sample: Sample) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each layer's rows, and a column of what one of them adds to each measure. The last has every row."""
    unit = np.eye(len(sample.measures), dtype=np.float32)[:, :, None]
    of_every_row = np.zeros_like(unit[0])
    for position, column in enumerate(sample.measures):
        for digit in range(int(column.max()).bit_length()):
            layer, weights = column & (1 << digit) != 0, unit[position] * 2**digit
            if 2 * np.count_nonzero(layer) > len(layer):
                of_every_row += weights
                layer, weights = ~layer, -weights
            if layer.any():
                yield layer, weights
    yield np.ones(len(sample), bool), of_every_row


def _bit_sets(sample: Sample, item_ids: np.ndarray, layer: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A bit set for each item over one layer, and how many words each block takes. Item 0 is every row."""
    rows = np.flatnonzero(layer)
    sizes = np.diff(np.searchsorted(rows, sample.block_starts))
    n_words = np.maximum(-(-sizes // _WORD), 1)
    lengths = np.column_stack([sizes, n_words * _WORD - sizes]).ravel()
    is_row = np.repeat(np.resize([True, False], len(lengths)), lengths)
    padded = np.zeros(len(is_row), np.intp)
    padded[is_row] = rows
    bits = np.tile(np.packbits(is_row), (len(item_ids), 1))
    conditions = [sample.conditions[item] for item in item_ids]
    for column, positions in groupby(range(1, len(conditions)), lambda at: conditions[at].column):
        values = sample.columns[column].take(padded)
        for position in positions:
            bits[position] &= np.packbits(conditions[position].holds(values))
    return bits.view(np.uint64), n_words


def _count_together(bits: np.ndarray, subgroups: np.ndarray, starts: np.ndarray) -> np.ndarray:
    counts = np.empty((len(subgroups), len(starts)), np.uint32)
    step = _WORDS_AT_ONCE // bits.shape[1]
    for start in range(0, len(subgroups), step):
        first, *others = subgroups[start : start + step].T
        members = bits.take(first, axis=0)
        for column in others:
            if column.any():
                members &= bits.take(column, axis=0)
        np.add.reduceat(np.bitwise_count(members), starts, 1, np.uint32, counts[start : start + step])
    return counts


def _count_one_by_one(bits: np.ndarray, subgroups: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """In sorted order, each subgroup is one item more than a set that was made for an earlier one."""
    longest = np.diff(starts, append=bits.shape[1]).max() * _WORD
    counts = np.empty((len(subgroups), len(starts)), np.promote_types(np.min_scalar_type(longest), np.uint16))
    members = [bits[0], *(np.empty_like(bits[0]) for _ in range(subgroups.shape[1]))]
    ones = np.empty(bits.shape[1], np.uint8)
    n_shared = [0, *(subgroups[1:] != subgroups[:-1]).argmax(axis=1).tolist()]
    for items, shared, out in zip(subgroups.tolist(), n_shared, counts, strict=True):
        length = len(items) - items.count(0)
        for depth in range(shared, length):
            np.bitwise_and(members[depth], bits[items[depth]], members[depth + 1])
        np.add.reduceat(np.bitwise_count(members[length], ones), starts, 0, counts.dtype, out)
    return counts
