"""Every subgroup's sums within each block of speakers, as matrix products. For terms of any kind."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from misheard_analysis.statistics.sample import Sample, run_starts

_CELLS_AT_ONCE = 16_000_000
_CELLS_WORTH_NARROWING = 8_000_000
_EXACT_IN_FLOAT32 = 2**24


def product_sums(
    sample: Sample, subgroups: np.ndarray, batch: int
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield some subgroups' indexes with their sums, of shape (measures, blocks, subgroups).

    Those that share their rarest item are summed together, over that item's rows alone.
    """
    counts = np.bincount(subgroups.ravel())
    for item in np.flatnonzero(counts).tolist():
        counts[item] = np.count_nonzero(sample.has([item]))
    counts[0] = len(sample) + 1
    rarest_first = np.take_along_axis(subgroups, np.lexsort((subgroups, counts[subgroups])), axis=1)
    order = np.lexsort(rarest_first.T[::-1])
    ordered = rarest_first[order]
    measures = np.column_stack(sample.measures)
    is_exact = measures.dtype.kind == "u" and sample.block_totals.max() < _EXACT_IN_FLOAT32
    items = dict(enumerate(sample.columns))
    whole = _Rows(sample, items, measures, sample.block_starts, np.float32 if is_exact else np.float64)
    for first, last in pairwise(run_starts(ordered[:, 0])):
        rows = whole.narrowed(ordered[first:last])
        for start in range(first, last, batch):
            part = slice(start, min(start + batch, last))
            yield order[part], np.ascontiguousarray(rows.sums(ordered[part, 1:]).T)


@dataclass(frozen=True)
class _Rows:
    """Some of the sample's rows, with the attributes that are still needed."""

    sample: Sample
    items: dict[int, np.ndarray]
    measures: np.ndarray
    block_starts: np.ndarray
    precision: type[np.floating]

    def narrowed(self, subgroups: np.ndarray) -> "_Rows":
        """The rows that have the first item, which these subgroups share."""
        if not subgroups[0, 0]:
            return self
        rows = np.flatnonzero(self._has(int(subgroups[0, 0])))
        later = np.unique(subgroups[:, 1:])
        attributes = {self.sample.conditions[item].column for item in later[later > 0]}
        items = {attribute: self.items[attribute].take(rows) for attribute in attributes}
        starts = np.searchsorted(rows, self.block_starts)
        return _Rows(self.sample, items, self.measures.take(rows, axis=0), starts, self.precision)

    def sums(self, subgroups: np.ndarray) -> np.ndarray:
        cells = len(subgroups) * len(self.measures)
        if cells > _CELLS_WORTH_NARROWING and len(subgroups) > 16 and subgroups[:, :1].any():
            parts = [subgroups[first:last] for first, last in pairwise(run_starts(subgroups[:, 0]))]
            return np.concatenate([self.narrowed(part).sums(part[:, 1:]) for part in parts])
        step = max(1, _CELLS_AT_ONCE // len(self.measures))
        starts = range(0, len(subgroups), step)
        return np.concatenate([self._multiply(subgroups[start : start + step]) for start in starts])

    def _multiply(self, subgroups: np.ndarray) -> np.ndarray:
        item_ids, positions = np.unique(subgroups, return_inverse=True)
        masks = np.array([self._has(item) for item in item_ids.tolist()])
        members = np.ones((len(subgroups), len(self.measures)), bool)
        for column in positions.reshape(subgroups.shape).T[subgroups.any(axis=0)]:
            members &= masks[column]
        as_bytes = members.view(np.uint8)  # which convert faster than booleans
        sums = np.empty((len(self.block_starts) - 1, len(subgroups), self.measures.shape[1]), self.precision)
        for block, (first, last) in enumerate(pairwise(self.block_starts.tolist())):
            terms = self.measures[first:last].astype(self.precision, copy=False)
            np.matmul(as_bytes[:, first:last].astype(self.precision), terms, out=sums[block])
        return sums.transpose(1, 0, 2)

    def _has(self, item: int) -> np.ndarray:
        if not item:
            return np.ones(len(self.measures), bool)
        condition = self.sample.conditions[item]
        return condition.holds(self.items[condition.column])
