"""All that is tested: the mined subgroups, and after them the ranges of numeric attributes."""

from collections.abc import Iterator
from functools import cached_property, partial

import numpy as np

from misheard_analysis.statistics.folding import Overlaps
from misheard_analysis.statistics.groups import Groups, by_item, by_members, whole_set
from misheard_analysis.statistics.ranges import Numeric, Ranges
from misheard_analysis.statistics.sample import Sample
from misheard_analysis.threads import in_parallel

WHOLE_SET = 0  # its index among the subgroups
NOT_SEARCHED = -1
_ROWS_AT_ONCE, _ROWS_AHEAD = 1_000_000, 8_000_000


class Search:
    def __init__(self, sample: Sample, mined: np.ndarray, numerics: list[Numeric], min_count: int) -> None:
        """`mined` has a row of ascending item ids for each subgroup, padded with 0. The first is empty."""
        self.sample = sample
        self.whole = whole_set(sample)
        self.ranges = Ranges(sample, numerics, min_count)
        self.n_mined = len(mined)
        self._min_count = min_count
        alone = np.flatnonzero(np.count_nonzero(mined, axis=1) == 1)
        self.subgroup_of_item = np.full(sample.conditions.n_items + 1, NOT_SEARCHED)
        self.subgroup_of_item[mined[alone, 0]] = alone
        # Where no two items are searched together, neither are a range and an item.
        width = min(mined.shape[1], 2)
        grid = np.array(self.ranges.grid(mined[alone if width == 2 else [], 0]), np.int32).reshape(-1, 2)
        self.subgroups = np.vstack([mined, np.pad(grid[:, :width], [(0, 0), (0, mined.shape[1] - width)])])
        self.lengths = np.count_nonzero(self.subgroups, axis=1)

    @cached_property
    def overlaps(self) -> Overlaps:
        return Overlaps(self.sample, self.subgroups, self._min_count)

    @cached_property
    def is_worth_listing(self) -> np.ndarray:
        """That most speech holds no number is not whom a model fails. Such groups are still tested."""
        return np.asarray(~np.isin(self.subgroups, self.sample.conditions.absences).any(axis=1))

    def description(self, index: int) -> list[int]:
        return list(self.subgroups[index, : self.lengths[index]].tolist())

    def same_shape(self, description: list[int]) -> list[int]:
        """The short subgroups that differ from this description only in where an edge lies."""
        return self._by_shape.get(self.ranges.shape(description), [])

    @cached_property
    def _by_shape(self) -> dict[object, list[int]]:
        by_shape: dict[object, list[int]] = {}
        if len(self.subgroups) > self.n_mined:
            for index in np.flatnonzero(self.lengths <= 2).tolist():
                by_shape.setdefault(self.ranges.shape(self.description(index)), []).append(index)
        return by_shape

    def index_of(self, description: list[int]) -> int:
        """Among the mined subgroups."""
        mined = self.subgroups[: self.n_mined]
        found = np.flatnonzero(
            (mined == np.pad(sorted(description), (0, mined.shape[1] - len(description)))).all(axis=1)
        )
        return int(found[0]) if len(found) else NOT_SEARCHED

    def groups(self, descriptions: list[list[int]]) -> Iterator[tuple[slice, Groups]]:
        for part in self._parts(len(descriptions)):
            yield part, by_members(self.sample, [self.sample.has(each) for each in descriptions[part]])

    def item_groups(self) -> Iterator[tuple[np.ndarray, Groups]]:
        """Every item's id and group."""
        columns = self.sample.item_columns
        parts = (columns[part] for part in self._parts(len(columns)))
        return in_parallel(partial(by_item, self.sample), parts, _ROWS_AHEAD // len(self.sample))

    def _parts(self, n: int) -> Iterator[slice]:
        """Many at a time spare calls, and few bound the memory."""
        step = max(1, _ROWS_AT_ONCE // len(self.sample))
        return (slice(start, start + step) for start in range(0, n, step))
