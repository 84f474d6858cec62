"""Ranges of numeric attributes: a coarse grid for the test, and then the best edge for a finding."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from misheard_analysis.statistics.conditions import ANY, Condition
from misheard_analysis.statistics.contrasts import ROUNDING, Contrast
from misheard_analysis.statistics.sample import Sample, count_bits

_GRID_RATIO = 1.5  # between the sizes of neighbouring ranges
_PAIRS_AT_EVERY_STEP = 200  # of a numeric attribute and an item. With more, pairs skip steps of the grid
_MAX_EDGES = 400
_ROWS_FOR_EDGES = 100_000
# What a better edge must add to the squared t: more than the luckiest one would, and more than a trifle.
_EDGE_COST, _EDGE_SHARE = 10, 0.1
_TIE, _TIE_SHARE = 1, 0.005


@dataclass(frozen=True)
class Numeric:
    """A numeric attribute: its columns of values and of item ids, and each bin as a range."""

    attribute_id: int
    column: int
    item_column: int
    bins: dict[int, tuple[float, float]]


class Ranges:
    def __init__(self, sample: Sample, numerics: list[Numeric], min_count: int) -> None:
        self._sample = sample
        self._numerics = numerics
        self._min_count = min_count
        self._step = max(1, len(sample) // _ROWS_FOR_EDGES)
        self._edges = {
            each.column: _round_edges(sample.columns[each.column][:: self._step]) for each in numerics
        }
        self._digits = {column: np.pad([*map(_n_digits, edges)], 1) for column, edges in self._edges.items()}
        self._codes: dict[int, np.ndarray] = {}
        self._bins = {
            item: Condition(each.column, None, *edges)
            for each in numerics
            for item, edges in each.bins.items()
        }

    def grid(self, items: np.ndarray) -> list[tuple[int, int]]:
        """Each frequent range of the grid alone, and with each of these items."""
        sample, found = self._sample, list[tuple[int, int]]()
        item_bits = sample.bits([ANY, *items]) if self._numerics else None
        item_columns = np.array([sample.conditions[item].column for item in items], int)
        stride = min(1 + len(self._numerics) * len(items) // _PAIRS_AT_EVERY_STEP, 3)
        for numeric in self._numerics:
            for place, condition in self._tails(numeric):
                condition_id = sample.conditions.id_of(condition)
                [bits] = sample.bits([condition_id])
                if (size := count_bits(bits)) < self._min_count:
                    continue
                found.append((condition_id, ANY))
                if place % stride == stride // 2 and item_bits is not None:
                    sizes = count_bits(item_bits[1:] & bits)
                    suits = (
                        (sizes >= self._min_count) & (sizes < size) & (item_columns != numeric.item_column)
                    )
                    found += [(item, condition_id) for item in items[suits].tolist()]
        return found

    def sharpened(self, contrast: Contrast, description: list[int], sign: float) -> list[int]:
        """Move each edge in turn to where it best sets the group apart, or drop it if it hardly does."""
        description = list(description)
        for position, condition_id in enumerate(description):
            if self._as_range(condition_id).item is None:
                others = description[:position] + description[position + 1 :]
                description[position] = self._best_range(contrast, condition_id, others, sign)
        return sorted(each for each in description if each != ANY)

    def shape(self, description: list[int]) -> frozenset[object]:
        """The description without its edges' values."""
        conditions = (self._as_range(each) for each in description)
        return frozenset(
            each.item or (each.column, np.isinf(each.low), np.isinf(each.high)) for each in conditions
        )

    def is_measure(self, description: list[int]) -> bool:
        """Whether it is made of bins and ranges alone."""
        return bool(description) and all(self._as_range(each).item is None for each in description)

    def edges_of(self, description: list[int]) -> list[dict[str, object]]:
        """Of its ranges, as `int_statistics` has them."""
        attribute_ids = {each.column: each.attribute_id for each in self._numerics}
        ranges = [each for each in map(self._sample.conditions.__getitem__, description) if each.item is None]
        return [
            {"attribute_id": attribute_ids[each.column], "operator": operator, "edge": edge}
            for each in ranges
            for operator, edge in ((">", each.low), ("<=", each.high))
            if np.isfinite(edge)
        ]

    def _as_range(self, condition_id: int) -> Condition:
        return self._bins.get(condition_id, self._sample.conditions[condition_id])

    def _tails(self, numeric: Numeric) -> Iterator[tuple[int, Condition]]:
        """From half of the utterances down to the fewest that are frequent, at each end."""
        values = np.sort(self._sample.columns[numeric.column][:: self._step])
        edges, seen = self._edges[numeric.column], set(numeric.bins.values())
        at_most = np.searchsorted(values, edges, "right") * self._step
        above = np.count_nonzero(values == values) * self._step - at_most
        n_steps = int(np.log(max(len(self._sample) / 2 / self._min_count, 1)) / np.log(_GRID_RATIO))
        sizes = np.geomspace(len(self._sample) / 2, self._min_count, n_steps + 2)
        for counts, is_upper in ((at_most, False), (above, True)):
            usable = np.flatnonzero((counts >= self._min_count) & (counts <= 0.6 * len(self._sample)))
            for place, size in enumerate(sizes if len(usable) else []):
                edge = float(edges[usable[np.abs(counts[usable] - size).argmin()]])
                ends = (edge, np.inf) if is_upper else (-np.inf, edge)
                if ends not in seen:
                    seen.add(ends)
                    yield place, Condition(numeric.column, None, *ends)

    def _best_range(self, contrast: Contrast, condition_id: int, others: list[int], sign: float) -> int:
        sample, start = self._sample, self._as_range(condition_id)
        edges = np.array([-np.inf, *self._edges[start.column], np.inf])
        digits = self._digits[start.column]
        rows = np.flatnonzero(sample.has(others))
        terms = [np.ones(len(rows)), *(column.take(rows) for column in sample.measures)]
        codes = self._codes_of(start.column).take(rows)
        by_code = np.array([np.bincount(codes, column, len(edges)) for column in terms])
        below = np.pad(by_code[:, :-1].cumsum(axis=1), [(0, 0), (1, 0)])  # each edge's sums at or under it

        def merits(sums: np.ndarray) -> np.ndarray:
            effects = sign * contrast.effect(sums[1:])
            variances = contrast.expected_variance(sums[1:]) + contrast.spread**2 * ROUNDING
            return np.where((effects > 0) & (sums[0] >= self._min_count), effects**2 / variances, 0)

        def best(sums: np.ndarray) -> int:
            """The roundest of the edges that are about as good as any."""
            found = merits(sums)
            return int(np.lexsort((-found, digits, found < found.max() * (1 - _TIE_SHARE) - _TIE))[0])

        low, high = np.searchsorted(edges, [start.low, start.high])
        if np.isfinite(start.low):
            low = best(below[:, [high]] - below)
        if np.isfinite(start.high):
            high = best(below - below[:, [low]])
        at_start = start.holds(sample.columns[start.column].take(rows))
        candidates = (
            [column[at_start].sum() for column in terms],
            below[:, high] - below[:, low],
            by_code.sum(axis=1),
        )
        before, after, without = merits(np.column_stack(candidates))
        is_bin = condition_id in self._bins
        if after <= (_beyond(before) if is_bin else 0) or np.isinf(edges[[low, high]]).all():
            return condition_id
        if any(others) and after <= _beyond(without):
            return ANY
        moved = Condition(start.column, None, float(edges[low]), float(edges[high]))
        return next(
            (item for item, same in self._bins.items() if same == moved), 0
        ) or sample.conditions.id_of(moved)

    def _codes_of(self, column: int) -> np.ndarray:
        """How many edges each value is above. A missing value is beyond even infinity."""
        if column not in self._codes:
            edges = [*self._edges[column], np.inf]
            self._codes[column] = np.searchsorted(edges, self._sample.columns[column]).astype(np.uint16)
        return self._codes[column]


def _beyond(merit: float) -> float:
    return merit * (1 + _EDGE_SHARE) + _EDGE_COST


def _round_edges(values: np.ndarray) -> np.ndarray:
    """Between each quantile and the next, the number with the fewest digits."""
    values = np.sort(values[values == values]).astype(float)
    places = np.linspace(0, len(values) - 1, min(len(values), _MAX_EDGES)).astype(int)
    return np.array([_shortest(low, high) for low, high in pairwise(np.unique(values[places]).tolist())])


def _n_digits(edge: float) -> int:
    return len(f"{abs(edge):.15e}".partition("e")[0].rstrip("0"))


def _shortest(low: float, high: float) -> float:
    """At least `low`, and under `high`."""
    if low <= 0 < high:
        return 0.0
    rounded = (float(f"{near:.{digits}g}") for digits in range(1, 17) for near in (low, (low + high) / 2))
    return next((edge for edge in rounded if low <= edge < high), low)
