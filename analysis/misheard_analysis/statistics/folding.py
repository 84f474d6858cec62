"""Folds thousands of overlapping subgroups into a few that each add something."""

from collections.abc import Iterator

import numpy as np

from misheard_analysis.statistics.sample import Sample, count_bits

_SKETCH_ERRORS = 5  # of the explained part's standard errors, which the luckiest of many may be off by
_ROWS_PER_SUBGROUP = 400
_MAX_SKETCH_ROWS = 262_144
_CANDIDATES_AT_ONCE = 256
_WORDS_AT_ONCE = 65_536


class Overlaps:
    """Subgroups as bit sets over evenly spaced rows, enough of them to tell how far two subgroups overlap."""

    def __init__(self, sample: Sample, subgroups: np.ndarray, min_count: int) -> None:
        self._sample = sample
        self._step = max(1, min_count // _ROWS_PER_SUBGROUP, len(sample) // _MAX_SKETCH_ROWS)
        self.share_unseen = 1 - 1 / self._step
        item_ids, positions = np.unique(subgroups, return_inverse=True)
        self._subgroups = positions.reshape(subgroups.shape)
        self._items = sample.bits(item_ids, self._step)

    def bits(self, indexes: np.ndarray | list[int]) -> np.ndarray:
        first, *others = self._subgroups[indexes].T
        bits = self._items[first]
        for column in others:
            bits &= self._items[column]
        return np.asarray(bits)

    def bits_of(self, description: list[int]) -> np.ndarray:
        """For a subgroup that may not have been searched."""
        return np.asarray(np.bitwise_and.reduce(self._sample.bits([0, *description], self._step)))


class Folder:
    """Forward selection: the listed subgroups' effects are fitted as additive, and a candidate is judged on
    what is left of its own."""

    def __init__(
        self, overlaps: Overlaps, effects: np.ndarray, listed: list[tuple[np.ndarray, float]]
    ) -> None:
        """`listed` has the bits and the effect of each subgroup to start with."""
        self._overlaps = overlaps
        self._effects = effects
        self._listed: list[tuple[np.ndarray, float]] = []
        self._coefficients = np.zeros(0)
        self._is_whole = np.zeros(0, bool)
        self.add(*listed)

    def add(self, *subgroups: tuple[np.ndarray, float]) -> None:
        if subgroups:
            self._listed += subgroups
            self._bits, effects = map(np.array, zip(*self._listed, strict=True))
            self._coefficients = np.linalg.lstsq(self._shares(self._bits)[0], effects)[0]
            self._is_whole = (self._bits == self._overlaps.bits([0])).all(axis=1)

    def new_ones(self, ranked: np.ndarray, needed: np.ndarray) -> Iterator[int]:
        """In order, each subgroup `s` with `needed[s]` of its effect left by what has been added so far."""
        while (position := self._first_new(ranked, needed[ranked])) is not None:
            yield int(ranked[position])
            ranked = ranked[position + 1 :]

    def is_new(self, bits: np.ndarray, effects: np.ndarray, needed: np.ndarray) -> np.ndarray:
        if not self._listed:
            return np.asarray(np.abs(effects) >= needed)
        shares, sizes = self._shares(bits)
        left = (effects - shares @ self._coefficients) * np.sign(effects)
        unseen = shares * (1 - shares) @ self._coefficients**2 / sizes * self._overlaps.share_unseen
        return np.asarray(left >= np.hypot(needed, _SKETCH_ERRORS * np.sqrt(unseen)))

    def _first_new(self, ranked: np.ndarray, needed: np.ndarray) -> int | None:
        hopeful = np.flatnonzero(self._most_unexplained(ranked) >= needed)
        for start in range(0, len(hopeful), _CANDIDATES_AT_ONCE):
            positions = hopeful[start : start + _CANDIDATES_AT_ONCE]
            indexes = ranked[positions]
            is_new = self.is_new(self._overlaps.bits(indexes), self._effects[indexes], needed[positions])
            if is_new.any():
                return int(positions[is_new.argmax()])
        return None

    def _most_unexplained(self, indexes: np.ndarray) -> np.ndarray:
        """Whatever the overlaps are. It spares looking at them for most subgroups."""
        shared, others = self._coefficients[self._is_whole].sum(), self._coefficients[~self._is_whole]
        beyond = self._effects[indexes] - shared
        if_positive, if_negative = beyond - others[others < 0].sum(), others[others > 0].sum() - beyond
        return np.asarray(np.where(self._effects[indexes] > 0, if_positive, if_negative))

    def _shares(self, bits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each row of `bits`, the share of it that lies in each listed subgroup, and its size."""
        sizes = np.maximum(count_bits(bits), 1)
        step = max(1, _WORDS_AT_ONCE // bits.size)
        parts = (self._bits[start : start + step, None] for start in range(0, len(self._bits), step))
        return (np.vstack([count_bits(bits & part) for part in parts]) / sizes).T, sizes
