"""Picks the quicker way to sum."""

from collections.abc import Iterator

import numpy as np

from misheard_analysis.statistics.summing.bit_sums import bit_sums, is_worth_counting
from misheard_analysis.statistics.summing.blocks import Blocks
from misheard_analysis.statistics.summing.product_sums import product_sums


def block_sums(blocks: Blocks, subgroups: np.ndarray, batch: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield some subgroups' indexes with their sums, of shape (measures, blocks, subgroups)."""
    blocks = blocks.merged()
    return (bit_sums if is_worth_counting(blocks) else product_sums)(blocks, subgroups, batch)
