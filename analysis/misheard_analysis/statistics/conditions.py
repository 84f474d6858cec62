"""What a subgroup's description is made of: items, and ranges of a numeric attribute."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

ANY = 0  # the id that pads a short description


class Condition(NamedTuple):
    """A column's value is `item`, or else above `low` and at most `high`."""

    column: int
    item: int | None = None
    low: float = -np.inf
    high: float = np.inf

    def holds(self, values: np.ndarray) -> np.ndarray:
        if self.item is not None:
            return np.asarray(values == self.item)
        # As doubles, or NumPy would round the edges to the column's own type.
        low, high = np.float64(self.low), np.float64(self.high)
        if np.isinf(low) or np.isinf(high):
            return np.asarray(values <= high if np.isinf(low) else values > low)
        return np.asarray((values > low) & (values <= high))


class Conditions:
    """Each by its id. An item's id is its own, and ranges take the next ones as they are thought of."""

    def __init__(self, column_of_item: list[int], absences: Sequence[int] = ()) -> None:
        """`column_of_item` starts at item 1. `absences` are items such as `numbers=no`."""
        self.absences = absences
        self.n_items = len(column_of_item)
        self.n_item_columns = max(column_of_item, default=-1) + 1
        self._known = [Condition(-1), *(Condition(c, item) for item, c in enumerate(column_of_item, 1))]
        self._ids: dict[Condition, int] = {}

    def __getitem__(self, condition_id: int) -> Condition:
        return self._known[condition_id]

    def id_of(self, condition: Condition) -> int:
        if condition not in self._ids:
            self._ids[condition] = len(self._known)
            self._known.append(condition)
        return self._ids[condition]
