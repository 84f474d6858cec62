"""Rows in consecutive blocks, and the order in which to narrow them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from misheard_analysis.statistics.conditions import Conditions

_EXACT_IN_FLOAT32 = 2**24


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

    def sums(self, starts: np.ndarray) -> np.ndarray:
        """Each measure, summed between each start and the next."""
        return np.array([run_sums(column, starts) for column in self.measures])


def ranked(conditions: Conditions, subgroups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The ids that the subgroups use, and each subgroup as ascending positions among those, padded with 0.

    ANY is first. Then come the columns with most conditions, as each of theirs leaves fewest rows.
    """
    ids = np.flatnonzero(np.bincount(subgroups.ravel())[1:]) + 1
    columns = np.array([conditions[each].column for each in ids.tolist()], int)
    ids = np.append(0, ids[np.lexsort((columns, -np.bincount(columns)[columns], ids <= conditions.n_items))])
    positions = np.zeros(ids.max() + 1, np.min_scalar_type(len(ids)))
    positions[ids] = np.arange(len(ids))
    # Unsigned, so 0 wraps round to the end and back.
    return ids, np.sort(positions[subgroups] - 1, axis=1) + 1


def run_starts(values: np.ndarray) -> np.ndarray:
    """Where each run of equal values starts, and then the end."""
    is_start = np.ones(len(values) + 1, bool)
    np.not_equal(values[1:], values[:-1], out=is_start[1:-1])
    return np.flatnonzero(is_start)


def run_sums(column: np.ndarray, starts: np.ndarray) -> np.ndarray:
    is_small = column.dtype == np.uint8 and len(column) < 2**24  # integers add up faster
    return np.add.reduceat(column, starts[:-1], dtype=np.uint32 if is_small else float).astype(float)
