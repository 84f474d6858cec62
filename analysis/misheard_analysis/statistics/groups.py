"""Several groups of utterances at once, each split into cells: by default, a pool of speakers each."""

from functools import cached_property

import numpy as np

from misheard_analysis.statistics.sample import Sample
from misheard_analysis.statistics.series import Series, divide
from misheard_analysis.statistics.summing.blocks import run_starts, run_sums


class Cells(dict[int, np.ndarray]):
    """Each measure's sum in each run of rows, worked out when it is first asked for."""

    def __init__(self, sample: Sample, rows: np.ndarray, starts: np.ndarray) -> None:
        self._sample, self._rows, self._starts = sample, rows, starts

    def __missing__(self, position: int) -> np.ndarray:
        if self._sample.counts_rows[position]:
            self[position] = np.diff(self._starts).astype(float)
        else:
            self[position] = run_sums(self._sample.measures[position].take(self._rows), self._starts)
        return self[position]


class Groups:
    def __init__(
        self,
        sample: Sample,
        rows: np.ndarray,
        starts: np.ndarray,
        cell_of_row: np.ndarray | None = None,
        sums: np.ndarray | None = None,
    ) -> None:
        """Group `g` has the rows `rows[starts[g] : starts[g + 1]]`, at least one, in order of their cells."""
        self.sample = sample
        self.rows = rows
        self.starts = starts
        pools = (sample.pools if cell_of_row is None else cell_of_row).take(rows)
        self._cell_starts = _runs_within(pools, starts)
        self._first_cells = np.searchsorted(self._cell_starts, starts)
        self.cell_pools = pools[self._cell_starts[:-1]].astype(np.intp)
        self.cells = Cells(sample, rows, self._cell_starts)
        if sums is None:
            sums = np.array([self.total(self.cells[position]) for position in range(len(sample.measures))])
        self.sums = sums
        self._shares: dict[int, np.ndarray] = {}
        self._effective_speakers: dict[int, np.ndarray] = {}
        self._pulls: dict[Series, np.ndarray] = {}
        self._pull_products: dict[frozenset[Series], np.ndarray] = {}

    def rows_of(self, group: int) -> np.ndarray:
        return self.rows[self.starts[group] : self.starts[group + 1]]

    @cached_property
    def by_unit(self) -> list[tuple[Groups, Groups]]:
        """For each of the sample's units, these groups split by unit, and by unit and speaker."""
        group_of_row = np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))
        splits = []
        for unit, (order, places) in zip(self.sample.units, self.sample.unit_orders, strict=True):
            rows = order.take(np.sort(group_of_row << 32 | places.take(self.rows)) & 0xFFFFFFFF)
            alone, by_speaker = (
                Groups(self.sample, rows, self.starts, codes, self.sums) for codes in unit[1:]
            )
            splits.append((alone, by_speaker))
        return splits

    @property
    def n_cells(self) -> np.ndarray:
        return np.diff(self._first_cells)

    def cells_of(self, group: int) -> tuple[Cells, np.ndarray]:
        """Each measure's sum in each of a group's cells, and a row of each cell."""
        starts = self._cell_starts[self._first_cells[group] : self._first_cells[group + 1] + 1]
        return Cells(self.sample, self.rows_of(group), starts - starts[0]), self.rows[starts[:-1]]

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
            self._shares[position] = divide(self.cells[position], self._spread(self.sums[position]))
        return self._shares[position]

    def pulls(self, series: Series) -> np.ndarray:
        """Each cell's pull on its group's rate, enlarged for what a large cell hides by moving that rate."""
        if series not in self._pulls:
            rates, weights = self._spread(series.rate(self.sums)), self._spread(self.sums[series.denominator])
            residuals = self.cells[series.numerator] - rates * self.cells[series.denominator]
            weights *= np.sqrt(np.maximum(1 - self.shares(series), 0))
            self._pulls[series] = np.divide(residuals, weights, np.zeros(len(weights)), where=weights > 0)
        return self._pulls[series]

    def pull_products(self, one: Series, other: Series) -> np.ndarray:
        """Summed over each group's cells."""
        if (pair := frozenset([one, other])) not in self._pull_products:
            self._pull_products[pair] = self.total(self.pulls(one) * self.pulls(other))
        return self._pull_products[pair]

    def effective_speakers(self, series: Series) -> np.ndarray:
        """Kish's count: ten speakers of whom one holds nearly everything are hardly more than one."""
        position = series.denominator
        if position not in self._effective_speakers:
            self._effective_speakers[position] = divide(1, self.total(np.square(self.shares(series))))
        return self._effective_speakers[position]

    def _spread(self, by_group: np.ndarray) -> np.ndarray:
        return np.repeat(by_group, self.n_cells)


def _runs_within(values: np.ndarray, starts: np.ndarray) -> np.ndarray:
    is_start = np.ones(len(values) + 1, bool)
    np.not_equal(values[1:], values[:-1], out=is_start[1:-1])
    is_start[starts] = True
    return np.flatnonzero(is_start)


def whole_set(sample: Sample) -> Groups:
    return Groups(sample, np.arange(len(sample)), np.array([0, len(sample)]))


def by_item(sample: Sample, columns: list[np.ndarray]) -> tuple[np.ndarray, Groups]:
    """Some attributes' item ids, and the group of each."""
    orders = [np.argsort(column, kind="stable") for column in columns]
    item_ids = _joined([*map(np.take, columns, orders, strict=True)])
    starts = run_starts(item_ids)
    return item_ids[starts[:-1]].astype(np.int32), Groups(sample, _joined(orders), starts)


def by_members(sample: Sample, members: list[np.ndarray]) -> Groups:
    """A group for each mask of the sample's rows."""
    rows = [np.flatnonzero(mask) for mask in members]
    return Groups(sample, _joined(rows), np.cumsum([0, *map(len, rows)]))


def _joined(parts: list[np.ndarray]) -> np.ndarray:
    """A large sample's groups come one at a time, and need no copy."""
    return np.concatenate(parts) if len(parts) > 1 else parts[0]
