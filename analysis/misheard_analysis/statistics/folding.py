"""Folds thousands of overlapping subgroups into a few that each add something."""

import numpy as np

from misheard_analysis.statistics.sample import Sample

WHOLE_SET = 0  # its index among the subgroups
# A subgroup is new when at least this share of its effect is not explained by those already listed.
MIN_NEW_SHARE = 0.5
_SKETCH_ERRORS = 5  # of the explained part's standard errors, which the luckiest of many may be off by
_ROWS_PER_SUBGROUP = 400
_MAX_SKETCH_ROWS = 262_144
_CANDIDATES_AT_ONCE = 256


class Overlaps:
    """Subgroups as bit sets over evenly spaced rows, enough of them to tell how far two subgroups overlap."""

    def __init__(self, sample: Sample, subgroups: np.ndarray, min_count: int) -> None:
        step = max(1, min_count // _ROWS_PER_SUBGROUP, len(sample) // _MAX_SKETCH_ROWS)
        self.share_unseen = 1 - 1 / step
        item_ids, positions = np.unique(subgroups, return_inverse=True)
        self._subgroups = positions.reshape(subgroups.shape)
        packed = np.array([np.packbits(sample.has(np.array([item]), step)) for item in item_ids])
        self._items = np.pad(packed, [(0, 0), (0, -packed.shape[1] % 8)]).view(np.uint64)

    def bits(self, indexes: np.ndarray | list[int]) -> np.ndarray:
        first, *others = self._subgroups[indexes].T
        bits = self._items[first]
        for column in others:
            bits &= self._items[column]
        return np.asarray(bits)

    @staticmethod
    def shares(bits: np.ndarray, of: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each row of `bits`, the share of it that lies in each row of `of`, and its size."""
        sizes = np.maximum(_count(bits), 1)
        return np.transpose([_count(bits & other) / sizes for other in of]), sizes


def _count(bits: np.ndarray) -> np.ndarray:
    return np.asarray(np.bitwise_count(bits).sum(axis=1, dtype=np.uint32))


class Folder:
    """Forward selection: the listed subgroups' effects are fitted as additive, and a candidate is judged on
    what is left of its own."""

    def __init__(self, overlaps: Overlaps, effects: np.ndarray) -> None:
        self._overlaps = overlaps
        self._effects = effects
        self._listed: list[int] = []
        self._coefficients = np.zeros(0)

    def add(self, index: int) -> None:
        self._listed.append(index)
        self._bits = self._overlaps.bits(self._listed)
        shares, _ = self._overlaps.shares(self._bits, self._bits)
        self._coefficients = np.linalg.lstsq(shares, self._effects[self._listed])[0]

    def pick(self, ranked: np.ndarray, limit: int, needed: np.ndarray) -> list[int]:
        """List up to `limit` of each sign, in order. Subgroup `s` needs `needed[s]` of its effect left."""
        picked: list[int] = []
        room = {True: limit, False: limit}
        while (position := self._first_new(ranked, needed[ranked])) is not None:
            index, ranked = int(ranked[position]), ranked[position + 1 :]
            self.add(index)
            picked.append(index)
            is_positive = bool(self._effects[index] > 0)
            room[is_positive] -= 1
            if not room[is_positive]:
                ranked = ranked[(self._effects[ranked] > 0) != is_positive]
        return picked

    def _first_new(self, ranked: np.ndarray, needed: np.ndarray) -> int | None:
        least = np.maximum(needed, MIN_NEW_SHARE * np.abs(self._effects[ranked]))
        hopeful = np.flatnonzero(self._most_unexplained(ranked) >= least)
        for start in range(0, len(hopeful), _CANDIDATES_AT_ONCE):
            positions = hopeful[start : start + _CANDIDATES_AT_ONCE]
            left, doubt = self._unexplained(ranked[positions])
            is_new = left >= np.maximum(least[positions], np.hypot(needed[positions], _SKETCH_ERRORS * doubt))
            if is_new.any():
                return int(positions[is_new.argmax()])
        return None

    def _most_unexplained(self, indexes: np.ndarray) -> np.ndarray:
        """Whatever the overlaps are. It spares looking at them for most subgroups."""
        is_whole = np.equal(self._listed, WHOLE_SET)
        shared, others = self._coefficients[is_whole].sum(), self._coefficients[~is_whole]
        beyond = self._effects[indexes] - shared
        if_positive, if_negative = beyond - others[others < 0].sum(), others[others > 0].sum() - beyond
        return np.asarray(np.where(self._effects[indexes] > 0, if_positive, if_negative))

    def _unexplained(self, indexes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """What is left of each effect, positive in its own direction, and the error from seeing few rows."""
        effects = self._effects[indexes]
        if not self._listed:
            return np.abs(effects), np.zeros(len(effects))
        shares, sizes = self._overlaps.shares(self._overlaps.bits(indexes), self._bits)
        variances = shares * (1 - shares) @ self._coefficients**2 / sizes * self._overlaps.share_unseen
        return (effects - shares @ self._coefficients) * np.sign(effects), np.sqrt(variances)
