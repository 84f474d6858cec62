"""Several groups of utterances at once, each split into cells: its rows within one pool of speakers."""

from functools import cached_property

import numpy as np

from misheard_analysis.statistics.sample import Sample, run_starts, run_sums
from misheard_analysis.statistics.series import Series, divide


class Groups:
    def __init__(self, sample: Sample, rows: np.ndarray, starts: np.ndarray) -> None:
        """Group `g` has the ascending rows `rows[starts[g] : starts[g + 1]]`, and at least one."""
        self.sample = sample
        self.rows = rows
        self.starts = starts
        pools = sample.pools.take(rows)
        self._cell_starts = _runs_within(pools, starts)
        self._first_cells = np.searchsorted(self._cell_starts, starts)
        self.cell_pools = pools[self._cell_starts[:-1]].astype(np.intp)
        self._cells = np.array([run_sums(column.take(rows), self._cell_starts) for column in sample.measures])
        self.sums = np.add.reduceat(self._cells, self._first_cells[:-1], axis=1)
        self._shares: dict[int, np.ndarray] = {}
        self._effective_speakers: dict[int, np.ndarray] = {}
        self._pulls: dict[Series, np.ndarray] = {}

    def rows_of(self, group: int) -> np.ndarray:
        return self.rows[self.starts[group] : self.starts[group + 1]]

    @cached_property
    def speakers(self) -> tuple[np.ndarray, np.ndarray]:
        """How many each group has, and the most utterances that one of them has in it."""
        if self.sample.speakers[-1] + 1 == len(self.sample):
            return np.diff(self.starts), np.ones(len(self.starts) - 1, np.int64)
        runs = _runs_within(self.sample.speakers.take(self.rows), self.starts)
        first_runs = np.searchsorted(runs, self.starts)
        return np.diff(first_runs), np.maximum.reduceat(np.diff(runs), first_runs[:-1])

    def total(self, by_cell: np.ndarray) -> np.ndarray:
        return np.asarray(np.add.reduceat(by_cell, self._first_cells[:-1]))

    def shares(self, series: Series) -> np.ndarray:
        """Each cell's share of its group's denominator."""
        position = series.denominator
        if position not in self._shares:
            self._shares[position] = divide(self._cells[position], self._spread(self.sums[position]))
        return self._shares[position]

    def pulls(self, series: Series) -> np.ndarray:
        """Each cell's pull on its group's rate, enlarged for what a large cell hides by moving that rate."""
        if series not in self._pulls:
            rates, weights = self._spread(series.rate(self.sums)), self._spread(self.sums[series.denominator])
            residuals = self._cells[series.numerator] - rates * self._cells[series.denominator]
            visible = np.sqrt(np.maximum(1 - self.shares(series), 0))
            self._pulls[series] = np.nan_to_num(divide(residuals, weights * visible))
        return self._pulls[series]

    def effective_speakers(self, series: Series) -> np.ndarray:
        """Kish's count: ten speakers of whom one holds nearly everything are hardly more than one."""
        position = series.denominator
        if position not in self._effective_speakers:
            self._effective_speakers[position] = divide(1, self.total(np.square(self.shares(series))))
        return self._effective_speakers[position]

    def _spread(self, by_group: np.ndarray) -> np.ndarray:
        return np.repeat(by_group, np.diff(self._first_cells))


def _runs_within(values: np.ndarray, starts: np.ndarray) -> np.ndarray:
    is_start = np.ones(len(values) + 1, bool)
    np.not_equal(values[1:], values[:-1], out=is_start[1:-1])
    is_start[starts] = True
    return np.flatnonzero(is_start)


def whole_set(sample: Sample) -> Groups:
    return Groups(sample, np.arange(len(sample)), np.array([0, len(sample)]))


def by_item(sample: Sample, column: np.ndarray) -> tuple[np.ndarray, Groups]:
    """One attribute's item ids, and the group of each."""
    rows = np.argsort(column, kind="stable")
    starts = run_starts(column.take(rows))
    return column[rows[starts[:-1]]].astype(np.int32), Groups(sample, rows, starts)


def by_subgroup(sample: Sample, subgroups: np.ndarray) -> Groups:
    rows = [np.flatnonzero(sample.has(item_ids)) for item_ids in subgroups]
    return Groups(sample, np.concatenate(rows), np.cumsum([0, *map(len, rows)]))
