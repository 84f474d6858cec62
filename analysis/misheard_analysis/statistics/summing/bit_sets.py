"""A bit set for each condition, with like rows together so that many words are empty."""

from collections.abc import Iterable
from itertools import groupby

import numpy as np

from misheard_analysis.statistics.summing.blocks import Blocks

_WORD = 64
_ROWS_WORTH_SORTING = 16  # in an average cluster


def bit_sets(
    blocks: Blocks, ids: np.ndarray, layers: Iterable[np.ndarray], is_worth_sorting: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The bit sets of ranked conditions, and the word at which each block of each layer starts.

    A layer is a mask of rows. A bit set runs over each layer's rows in turn.
    """
    conditions = [blocks.conditions[each] for each in ids.tolist()]
    by_column = [
        (blocks.columns[column], list(positions))
        for column, positions in groupby(range(1, len(ids)), lambda position: conditions[position].column)
    ]
    attributes = [(values, ids[at]) for values, at in by_column if conditions[at[0]].item]
    order = _clustered(blocks, attributes) if is_worth_sorting else np.arange(len(blocks))
    parts, sizes = [], []
    for layer in layers:
        rows, is_row, n_words = _padded(blocks, order, layer)
        bits = np.tile(np.packbits(is_row), (len(ids), 1))
        for values, positions in by_column:
            in_order = values.take(rows)
            for position in positions:
                bits[position] &= np.packbits(conditions[position].holds(in_order))
        parts.append(bits.view(np.uint64))
        sizes += n_words.tolist()
    return np.hstack(parts) if len(parts) > 1 else parts[0], np.cumsum([0, *sizes[:-1]])


def _clustered(blocks: Blocks, attributes: list[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    """An order of the rows: by block, and then by their items of the first few attributes."""
    n_clusters = len(blocks.block_starts) - 1
    keys = np.arange(n_clusters, dtype=np.uint32).repeat(np.diff(blocks.block_starts))
    for values, items in attributes:
        # Items that are not asked for have higher ids, and share the last code.
        lowest = int(items.min())
        n_codes = int(np.ptp(items)) + 1 + bool(values.max() > items.max())
        if n_clusters * _ROWS_WORTH_SORTING > len(blocks) or n_clusters * n_codes >= 2**32:
            break
        keys *= n_codes
        keys += np.minimum(values.astype(np.uint32) - lowest, n_codes - 1)
        n_clusters *= n_codes
    # Sorting numbers is several times as fast as sorting by them.
    keyed = np.left_shift(keys, 32, dtype=np.uint64)
    keyed |= np.arange(len(keys), dtype=np.uint32)
    keyed.sort()
    keyed &= 2**32 - 1
    return keyed.view(np.int64)  # which NumPy need not convert to take by it


def _padded(
    blocks: Blocks, order: np.ndarray, layer: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The layer's rows with each block filled up to whole words; which are real; and each block's words."""
    places = np.flatnonzero(layer.take(order))
    sizes = np.diff(np.searchsorted(places, blocks.block_starts))
    n_words = np.maximum(-(-sizes // _WORD), 1)
    lengths = np.column_stack([sizes, n_words * _WORD - sizes]).ravel()
    is_row = np.repeat(np.resize([True, False], len(lengths)), lengths)
    rows = np.zeros(len(is_row), np.intp)
    rows[is_row] = order.take(places)
    return rows, is_row, n_words
