"""Rows in consecutive blocks, and the order in which to narrow them."""

from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from misheard_analysis.statistics.conditions import Conditions

_EXACT_IN_FLOAT32 = 2**24
_ROWS_TO_TRY = 65_536
_SCRAMBLER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Blocks:
    """`conditions` are about `columns`, and `measures` are summed. The last of `block_starts` is the end."""

    columns: list[np.ndarray]
    conditions: Conditions
    measures: list[np.ndarray]
    block_starts: np.ndarray

    def __len__(self) -> int:
        return int(self.block_starts[-1])

    @cached_property
    def block_totals(self) -> np.ndarray:
        return self.sums(self.block_starts)

    @property
    def has_only_counts(self) -> bool:
        return all(column.dtype.kind == "u" for column in self.measures)

    @property
    def precision(self) -> type[np.floating]:
        """Single, where that holds a block's sums exactly."""
        return (
            np.float32 if self.has_only_counts and self.block_totals.max() < _EXACT_IN_FLOAT32 else np.float64
        )

    def merged(self) -> Blocks:
        """With like rows of a block as one, where the first rows show that far fewer would be left."""
        n_tried = min(len(self), _ROWS_TO_TRY)
        cost = 2 + 2 * len(self.measures)  # of a merged row, whose sums have more digits
        if cost * len(run_starts(np.sort(self._keys(n_tried)))) > n_tried:
            return self
        order = np.argsort(keys := self._keys(len(self)))
        columns = [column.take(order) for column in self.columns]
        starts = run_starts(keys.take(order), *map(_exactly, columns))
        sums = (run_sums(column.take(order), starts) for column in self.measures)
        return Blocks(
            [column.take(starts[:-1]) for column in columns],
            self.conditions,
            [total.astype(np.uint64) if self.has_only_counts else total for total in sums],
            np.searchsorted(starts, self.block_starts),
        )

    def _keys(self, n: int) -> np.ndarray:
        """For each of the first rows: its block, and then a hash of its values."""
        keys = np.zeros(n, np.uint64)
        for column in self.columns:
            keys += _exactly(column[:n])
            keys *= _SCRAMBLER
        sizes = np.diff(self.block_starts.clip(max=n))
        return keys >> 16 | np.arange(len(sizes), dtype=np.uint64).repeat(sizes) << 48

    def sums(self, starts: np.ndarray) -> np.ndarray:
        """Each measure, summed between each start and the next."""
        return np.array([run_sums(column, starts) for column in self.measures])


def ranked(conditions: Conditions, subgroups: np.ndarray, few: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """The ids that the subgroups use, and each subgroup as ascending positions among those, padded with 0.

    ANY is first. Then come the columns with most conditions, as each of theirs leaves fewest rows. But those
    with at most `few` follow from the fewest up.
    """
    ids = np.flatnonzero(np.bincount(subgroups.ravel())[1:]) + 1
    columns = np.array([conditions[each].column for each in ids.tolist()], int)
    sizes = np.bincount(columns)[columns]
    sizes[sizes > few] *= -1
    ids = np.append(0, ids[np.lexsort((columns, sizes, ids <= conditions.n_items))])
    positions = np.zeros(ids.max() + 1, np.min_scalar_type(len(ids)))
    positions[ids] = np.arange(len(ids))
    # Unsigned, so 0 wraps round to the end and back.
    return ids, np.sort(positions[subgroups] - 1, axis=1) + 1


def _exactly(column: np.ndarray) -> np.ndarray:
    """As its bits, so that NaN equals NaN."""
    return column.view(f"u{column.itemsize}")


def run_starts(*columns: np.ndarray) -> np.ndarray:
    """Where each run of equal rows starts, and then the end."""
    is_start = np.ones(len(columns[0]) + 1, bool)
    is_start[1:-1] = reduce(np.logical_or, (values[1:] != values[:-1] for values in columns))
    return np.flatnonzero(is_start)


def run_sums(column: np.ndarray, starts: np.ndarray) -> np.ndarray:
    is_small = column.dtype == np.uint8 and len(column) < 2**24  # integers add up faster
    return np.add.reduceat(column, starts[:-1], dtype=np.uint32 if is_small else float).astype(float)
