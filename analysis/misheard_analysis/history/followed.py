"""The groups that a history follows. Descriptions of much the same utterances are one weakness."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from misheard_analysis.statistics.significance import ALPHA

_SHARED = 0.5  # of the utterances in either
_INSIDE, _PART = 0.9, 0.25  # of the smaller that is in the larger, and of the larger that this makes
_RELEASES_AT_FACE_VALUE = 5


@dataclass(eq=False)
class Followed:
    """`confirmed` has an adjusted p-value for each release, by its place from 0, where the group is weak.

    `shape` is the description without the edges of its ranges.
    """

    kind: Literal["overall", "watched", "weakness"]
    subgroup_id: str
    subgroup: str
    members: np.ndarray
    shape: frozenset[object] = frozenset()
    confirmed: dict[int, float] = field(default_factory=dict)

    def confirm(self, places: dict[int, float]) -> None:
        self.confirmed |= {place: min(p, self.confirmed.get(place, 1)) for place, p in places.items()}

    def is_established(self, place: int, n_releases: int) -> bool:
        """Each release spends its own 5%, so in a long series a lone, narrow confirmation may be chance."""
        if place not in self.confirmed:
            return False
        is_repeated = place + 1 in self.confirmed or place + 1 == n_releases
        return is_repeated or self.confirmed[place] <= ALPHA * _RELEASES_AT_FACE_VALUE / n_releases


def distinct_weaknesses(described: list[Followed], watched: set[str]) -> list[Followed]:
    """Each under its watched description, or else its most confirmed one.

    Two that one release lists side by side are known to differ.
    """

    def preference(each: Followed) -> tuple[object, ...]:
        return each.subgroup_id not in watched, -len(each.confirmed), len(each.shape), -max(each.confirmed)

    distinct: list[Followed] = []
    for each in sorted(described, key=lambda each: (*preference(each), each.subgroup)):
        apart = [other for other in distinct if not other.confirmed.keys() & each.confirmed.keys()]
        same = max(apart, key=lambda other: _likeness(each, other), default=None)
        if same and _likeness(each, same) and each.subgroup_id not in watched:
            same.confirm(each.confirmed)
        else:
            distinct.append(each)
    return distinct


def _likeness(one: Followed, other: Followed) -> float:
    """The share of their utterances that they have in common, or 0 where they are different weaknesses."""
    smaller, larger = sorted(int(np.count_nonzero(each.members)) for each in (one, other))
    both = int(np.count_nonzero(one.members & other.members))
    shared = both / (smaller + larger - both)
    is_a_part = both >= _INSIDE * smaller and (both >= _PART * larger or one.shape == other.shape)
    return shared if shared >= _SHARED or is_a_part else 0
