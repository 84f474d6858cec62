"""The utterances, arranged by speaker."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from misheard_analysis.statistics.conditions import ANY, Conditions
from misheard_analysis.statistics.summing.blocks import Blocks, run_starts

# Speakers are dealt into pools, for intervals, and pools into blocks, for the test. A union of independent
# speakers is independent too, so this bounds the cost and loses only a little precision.
MAX_POOLS = 1024
MIN_BLOCKS = 64
_SUBGROUP_BLOCKS = 2**18  # a small search can afford more blocks


@dataclass(frozen=True)
class Utterances:
    """Columns with a value for each utterance.

    `columns` has each attribute's item ids, and then each numeric attribute's values. `measures` has the
    numerators and denominators. Keys are hashes of names, of at most 32 bits for utterances.
    `unit_keys` has those of what else utterances can share, such as "recording".
    """

    columns: list[np.ndarray]
    conditions: Conditions
    measures: list[np.ndarray]
    speaker_keys: np.ndarray
    utterance_keys: np.ndarray
    unit_keys: dict[str, np.ndarray] = field(default_factory=dict)

    @property
    def item_columns(self) -> list[np.ndarray]:
        return self.columns[: self.conditions.n_item_columns]

    @cached_property
    def pools(self) -> list[Pool]:
        return _deal(self.speaker_keys, self.utterance_keys)


class Pool(NamedTuple):
    """Some speakers' rows, speaker after speaker, and how many each has."""

    rows: np.ndarray
    sizes: np.ndarray


class Unit(NamedTuple):
    """Something that several speakers share: each row's number for it, and for it and the speaker."""

    name: str
    codes: np.ndarray
    codes_by_speaker: np.ndarray


@dataclass(frozen=True)
class Sample(Blocks):
    """Rows are sorted by block, then pool, then speaker. Pools and speakers are numbered in that order.

    `original_rows` undoes the sorting.
    """

    speakers: np.ndarray
    pools: np.ndarray
    units: list[Unit]
    original_rows: np.ndarray

    @classmethod
    def arrange(cls, given: Utterances, n_subgroups: int) -> Sample:
        """The keys alone decide the order."""
        n_blocks = min(max(_SUBGROUP_BLOCKS // n_subgroups, MIN_BLOCKS), MAX_POOLS)
        by_block = [given.pools[block::n_blocks] for block in range(min(n_blocks, len(given.pools)))]
        pools = [pool for own in by_block for pool in own]
        order = np.concatenate([pool.rows for pool in pools], dtype=np.intp)
        sizes = np.concatenate([pool.sizes for pool in pools])
        speakers = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
        units = [_unit(name, keys.take(order), speakers) for name, keys in given.unit_keys.items()]
        return cls(
            [column.take(order) for column in given.columns],
            given.conditions,
            [column.take(order) for column in given.measures],
            np.cumsum([0, *(sum(len(pool.rows) for pool in own) for own in by_block)]),
            speakers,
            np.repeat(np.arange(len(pools), dtype=np.int16), [len(pool.rows) for pool in pools]),
            # One that only a speaker's own utterances share is covered by the speaker; one that all share
            # cannot set any group apart.
            [unit for unit in units if 0 < unit.codes.max() < unit.codes_by_speaker.max()],
            order.astype(np.int32),
        )

    @property
    def item_columns(self) -> list[np.ndarray]:
        return self.columns[: self.conditions.n_item_columns]

    @cached_property
    def unit_orders(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each unit, the rows in order of it and then of speaker, and each row's place in that order."""
        orders = [np.argsort(unit.codes_by_speaker, kind="stable") for unit in self.units]
        return [(order, np.argsort(order).astype(np.int32)) for order in orders]

    @cached_property
    def counts_rows(self) -> list[bool]:
        """Whether each measure is 1 in every row."""
        return [bool((column == 1).all()) for column in self.measures]

    @cached_property
    def largest_measures(self) -> list[float]:
        return [float(np.abs(column).max()) for column in self.measures]

    def has(self, condition_ids: np.ndarray | list[int], step: int = 1) -> np.ndarray:
        """Whether every `step`th row meets all these conditions."""
        inside = np.ones(len(range(0, len(self), step)), bool)
        for condition in (self.conditions[each] for each in condition_ids if each != ANY):
            inside &= condition.holds(self.columns[condition.column][::step])
        return inside

    def bits(self, condition_ids: np.ndarray | list[int], step: int = 1) -> np.ndarray:
        """A bit set for each condition, over every `step`th row."""
        packed = np.array([np.packbits(self.has([each], step)) for each in condition_ids])
        return np.pad(packed, [(0, 0), (0, -packed.shape[1] % 8)]).view(np.uint64)


def count_bits(bits: np.ndarray) -> np.ndarray:
    return np.asarray(np.bitwise_count(bits).sum(axis=-1, dtype=np.uint32))


def _deal(speaker_keys: np.ndarray, utterance_keys: np.ndarray) -> list[Pool]:
    """Deal speakers round, largest first."""
    by_key = np.argsort(speaker_keys)
    sizes = np.diff(run_starts(speaker_keys.take(by_key))).astype(np.int32)
    dealt = np.argsort(-sizes, kind="stable")
    hands = [dealt[pool::MAX_POOLS] for pool in range(min(MAX_POOLS, len(dealt)))]
    speakers = np.concatenate(hands)
    if len(sizes) == len(by_key):
        order = by_key.take(speakers)
    else:
        seats = np.empty(len(sizes), np.int64)
        seats[speakers] = np.arange(len(sizes)) << 32
        keys = np.repeat(seats, sizes)
        keys |= utterance_keys.take(by_key)
        order = by_key.take(np.argsort(keys))
    order, sizes = order.astype(np.int32), sizes.take(speakers)
    firsts = np.cumsum([0, *map(len, hands)])
    starts = np.append(0, sizes.cumsum())[firsts]
    spans = zip(pairwise(starts.tolist()), pairwise(firsts.tolist()), strict=True)
    return [Pool(order[slice(*rows)], sizes[slice(*own)]) for rows, own in spans]


def _unit(name: str, keys: np.ndarray, speakers: np.ndarray) -> Unit:
    codes = np.unique(keys, return_inverse=True)[1]
    by_speaker = np.unique(codes << 32 | speakers, return_inverse=True)[1]
    return Unit(name, codes.astype(np.int32), by_speaker.astype(np.int32))
