"""The utterances, arranged by speaker."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

# Speakers are dealt into pools, for intervals, and pools into blocks, for the test. A union of independent
# speakers is independent too, so this bounds the cost and loses only a little precision.
MAX_POOLS = 1024
MIN_BLOCKS = 64
_SUBGROUP_BLOCKS = 2**18  # a small search can afford more blocks


@dataclass(frozen=True)
class Sample:
    """Rows are sorted by block, then pool, then speaker. Pools and speakers are numbered in that order.

    `items` has a column for each attribute; item ids start at 1, and each attribute has its own range.
    `measures` has the numerators and denominators. `original_rows` undoes the sorting.
    """

    items: list[np.ndarray]
    measures: list[np.ndarray]
    speakers: np.ndarray
    pools: np.ndarray
    block_starts: np.ndarray
    original_rows: np.ndarray

    @classmethod
    def arrange(
        cls,
        items: list[np.ndarray],
        measures: list[np.ndarray],
        speaker_keys: np.ndarray,
        utterance_keys: np.ndarray,
        n_subgroups: int,
    ) -> "Sample":
        """The keys are hashes of names, of at most 32 bits for utterances. They alone decide the order."""
        n_blocks = min(max(_SUBGROUP_BLOCKS // n_subgroups, MIN_BLOCKS), MAX_POOLS)
        order, sizes, pools = _deal(speaker_keys, utterance_keys, n_blocks)
        pool_starts = np.concatenate([[0], np.cumsum(sizes)])[run_starts(pools)]
        blocks = pools[run_starts(pools)[:-1]] % n_blocks
        return cls(
            [column.take(order) for column in items],
            [column.take(order) for column in measures],
            np.repeat(np.arange(len(sizes), dtype=np.int32), sizes),
            np.repeat(np.arange(len(blocks), dtype=np.int16), np.diff(pool_starts)),
            pool_starts[run_starts(blocks)],
            order.astype(np.int32),
        )

    def __len__(self) -> int:
        return len(self.speakers)

    @cached_property
    def attribute_of_item(self) -> np.ndarray:
        ranges = [(int(column.min()), int(column.max())) for column in self.items]
        attributes = np.zeros(max((last for _, last in ranges), default=0) + 1, np.intp)
        for attribute, (first, last) in enumerate(ranges):
            attributes[first : last + 1] = attribute
        return attributes

    @cached_property
    def block_totals(self) -> np.ndarray:
        return self.sums(self.block_starts)

    def sums(self, starts: np.ndarray) -> np.ndarray:
        """Each measure, summed between each start and the next."""
        return np.array([run_sums(column, starts) for column in self.measures])

    def has(self, item_ids: np.ndarray, step: int = 1) -> np.ndarray:
        """Whether every `step`th row has all these items. Item 0 is padding."""
        inside = np.ones(len(range(0, len(self), step)), bool)
        for item in item_ids[item_ids > 0].tolist():
            inside &= self.items[self.attribute_of_item[item]][::step] == item
        return inside


def run_starts(values: np.ndarray) -> np.ndarray:
    """Where each run of equal values starts, and then the end."""
    is_start = np.ones(len(values) + 1, bool)
    np.not_equal(values[1:], values[:-1], out=is_start[1:-1])
    return np.flatnonzero(is_start)


def run_sums(column: np.ndarray, starts: np.ndarray) -> np.ndarray:
    is_small = column.dtype == np.uint8 and len(column) < 2**24  # integers add up faster
    return np.add.reduceat(column, starts[:-1], dtype=np.uint32 if is_small else float).astype(float)


def _deal(
    speaker_keys: np.ndarray, utterance_keys: np.ndarray, n_blocks: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Deal speakers round, largest first. Gives the order of the rows, and each speaker's size and pool."""
    by_key = np.argsort(speaker_keys)
    sizes = np.diff(run_starts(speaker_keys.take(by_key)))
    dealt = np.argsort(-sizes, kind="stable")
    pools = np.resize(np.arange(MAX_POOLS, dtype=np.int16), len(sizes))
    seat_of_pool = np.argsort(np.argsort(np.arange(MAX_POOLS) % n_blocks, kind="stable")).astype(np.int16)
    seated = np.argsort(seat_of_pool[pools], kind="stable")
    speakers = dealt[seated]
    if len(sizes) == len(by_key):
        return by_key[speakers], sizes, pools[seated]
    seats = np.empty(len(sizes), np.int64)
    seats[speakers] = np.arange(len(sizes)) << 32
    keys = np.repeat(seats, sizes)
    keys |= utterance_keys.take(by_key)
    return by_key[np.argsort(keys)], sizes[speakers], pools[seated]
