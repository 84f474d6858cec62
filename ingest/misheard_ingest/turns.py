"""A turn of a recording's reference, as reading and scoring both know it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

SENTENCE_END = re.compile(r"[.?!。？！]\W{0,9}$")
_MOST_AT_ONCE = 8


class Turn(NamedTuple):
    references: list[str]
    speaker: str | None = None
    start: float | None = None
    end: float | None = None


def overlapping(turns: Sequence[Turn]) -> Iterator[tuple[int, int]]:
    """Pairs of different speakers' turns that share some time. The turns are in order of their starts."""
    ongoing: list[tuple[int, float]] = []
    for later, turn in enumerate(turns):
        if turn.start is None or turn.end is None:
            continue
        ongoing = [each for each in ongoing[-_MOST_AT_ONCE:] if each[1] > turn.start]
        yield from ((earlier, later) for earlier, _ in ongoing if turns[earlier].speaker != turn.speaker)
        ongoing.append((later, turn.end))
