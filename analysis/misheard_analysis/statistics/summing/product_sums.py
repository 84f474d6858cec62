"""Every subgroup's sums within each block, as matrix products. For terms of any kind.

Subgroups that start alike are summed over only the rows that they can have. Where the attributes that are
left have fewer combinations than there are rows, rows that agree on them merge.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from math import prod

import numpy as np

from misheard_analysis.statistics.conditions import Condition
from misheard_analysis.statistics.summing.blocks import Blocks, ranked, run_starts

# A cell is one row for one subgroup. These keep a product in the processor's cache.
_CELLS_AT_ONCE, _ROWS_IN_A_PRODUCT, _ROWS_AT_ONCE = 131_072, 1024, 16_384
# What narrowing costs, in cells: in all, for each block, and for each value that is copied.
_NARROWING, _NARROWING_A_BLOCK, _COPYING = 300_000, 15_000, 1.5


def product_sums(
    blocks: Blocks, subgroups: np.ndarray, batch: int
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield some subgroups' indexes with their sums, of shape (measures, blocks, subgroups)."""
    ids, positions = ranked(blocks.conditions, subgroups)
    order = np.lexsort(positions.T[::-1])
    conditions = [blocks.conditions[each] for each in ids.tolist()]
    columns = dict(enumerate(blocks.columns))
    rows = _Rows(conditions, columns, blocks.measures, blocks.block_starts, blocks.precision, batch)
    waiting, start, end = list[np.ndarray](), 0, 0
    for sums in rows.sums(positions[order]):
        if end + sums.shape[1] > start + batch:
            yield order[start:end], _joined(waiting)
            waiting, start = [], end
        waiting.append(sums)
        end += sums.shape[1]
    yield order[start:], _joined(waiting)


def _joined(parts: list[np.ndarray]) -> np.ndarray:
    return np.ascontiguousarray(np.concatenate(parts, axis=1).transpose(2, 0, 1))


@dataclass(frozen=True)
class _Rows:
    """Some rows, with the columns that are still needed. Subgroups are sorted positions in `conditions`."""

    conditions: list[Condition]
    columns: dict[int, np.ndarray]
    measures: list[np.ndarray]
    block_starts: np.ndarray
    precision: type[np.floating]
    batch: int

    def __len__(self) -> int:
        return len(self.measures[0])

    def sums(self, subgroups: np.ndarray) -> Iterator[np.ndarray]:
        """In order, at most a batch at a time, of shape (blocks, subgroups, measures)."""
        rows, column, n_done = self, None, 0
        overhead = _NARROWING + _NARROWING_A_BLOCK * len(self.block_starts)
        for first, last in pairwise(run_starts(subgroups[:, 0]).tolist()):
            if (last - first) * len(rows) < overhead or not subgroups[first, 0] or subgroups.shape[1] == 1:
                continue
            condition = self.conditions[subgroups[first, 0]]
            if condition.column != column:
                rows, column = rows._merged(subgroups[n_done:]), condition.column
            inside, rest = condition.holds(rows.columns[condition.column]), subgroups[first:last, 1:]
            n_inside = np.count_nonzero(inside)
            copying = _COPYING * n_inside * (len(rows.columns) + len(rows.measures))
            if len(rest) * (len(rows) - n_inside) > overhead + copying:
                yield from rows._multiplied(subgroups[n_done:first])
                yield from rows._narrowed(np.flatnonzero(inside), rest).sums(rest)
                n_done = last
        yield from rows._multiplied(subgroups[n_done:])

    def _used_by(self, subgroups: np.ndarray) -> list[Condition]:
        return [
            self.conditions[each + 1] for each in np.flatnonzero(np.bincount(subgroups.ravel())[1:]).tolist()
        ]

    def _narrowed(self, rows: np.ndarray, subgroups: np.ndarray) -> _Rows:
        needed = {condition.column for condition in self._used_by(subgroups)}
        return replace(
            self,
            columns={column: self.columns[column].take(rows) for column in needed},
            measures=[column.take(rows) for column in self.measures],
            block_starts=np.searchsorted(rows, self.block_starts),
        )

    def _merged(self, subgroups: np.ndarray) -> _Rows:
        """One row for each block and combination of items, if that at least halves them."""
        spans: dict[int, tuple[int, int]] = {}
        for column, item, *_ in self._used_by(subgroups):
            if item is None:
                return self
            spans[column] = spans.get(column, (item,))[0], item
        # The ids on either side of a span stand for all the items beyond it.
        spans = {
            column: np.clip(
                [low - 1, high + 1], self.columns[column].min(), self.columns[column].max()
            ).tolist()
            for column, (low, high) in spans.items()
        }
        shape = [len(self.block_starts) - 1, *(high - low + 1 for low, high in spans.values())]
        if 2 * prod(shape) > len(self):
            return self
        keys = np.arange(shape[0], dtype=np.int32).repeat(np.diff(self.block_starts))
        for column, (low, high) in spans.items():
            keys *= high - low + 1
            keys += self.columns[column].clip(low, high) - low
        keys = keys.astype(np.intp)
        occupied = np.flatnonzero(np.bincount(keys))
        blocks, *codes = np.unravel_index(occupied, shape)
        return replace(
            self,
            columns={
                column: (own + low).astype(self.columns[column].dtype)
                for (column, (low, _)), own in zip(spans.items(), codes, strict=True)
            },
            measures=[
                np.bincount(keys, column).take(occupied).astype(self.precision) for column in self.measures
            ],
            block_starts=np.searchsorted(blocks, np.arange(shape[0] + 1)),
        )

    def _multiplied(self, subgroups: np.ndarray) -> Iterator[np.ndarray]:
        for start in range(0, len(subgroups), self.batch):
            own = subgroups[start : start + self.batch]
            used = self._used_by(own)
            places = np.cumsum(np.bincount(own.ravel())[1:] > 0)
            own = np.append(0, places)[own[:, : max(1, int(own.any(axis=0).sum()))]]
            sums = np.zeros((len(self.block_starts) - 1, len(own), len(self.measures)), self.precision)
            for first in range(0, len(self), _ROWS_AT_ONCE):
                rows = slice(first, first + _ROWS_AT_ONCE)
                terms = np.array([column[rows] for column in self.measures], self.precision).T
                masks = [
                    np.ones(len(terms), bool),
                    *(each.holds(self.columns[each.column][rows]) for each in used),
                ]
                _add_products(
                    sums, own, np.array(masks), terms, (self.block_starts - first).clip(0, len(terms))
                )
            yield sums


def _add_products(
    sums: np.ndarray, subgroups: np.ndarray, masks: np.ndarray, terms: np.ndarray, block_starts: np.ndarray
) -> None:
    """`subgroups` are positions in `masks`."""
    pieces = [
        (block, slice(start, min(start + _ROWS_IN_A_PRODUCT, last)))
        for block, (first, last) in enumerate(pairwise(block_starts.tolist()))
        for start in range(first, last, _ROWS_IN_A_PRODUCT)
    ]
    step = _CELLS_AT_ONCE * len(pieces) // len(terms)
    for start in range(0, len(subgroups), step):
        first, *others = subgroups[start : start + step].T
        members = masks.take(first, axis=0)
        for column in others:
            members &= masks.take(column, axis=0)
        as_bytes = members.view(np.uint8)  # which convert faster than booleans
        for block, rows in pieces:
            sums[block, start : start + step] += as_bytes[:, rows].astype(terms.dtype) @ terms[rows]
