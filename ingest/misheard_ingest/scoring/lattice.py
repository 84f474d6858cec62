"""Finds the path through a reference's alternatives that is closest to a hypothesis.

This is Hirschberg's method with one more step: after a choice, the row of edit distances is the least of its
branches' rows. Time is the product of the two lengths, and memory their sum.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Piece:
    """A stretch of text without alternatives, and its normalised words."""

    raw: str
    words: list[str]


@dataclass(frozen=True)
class Choice:
    branches: list[Lattice]


type Lattice = list[Piece | Choice]
type _Row = NDArray[np.int32]


def closest_path(lattice: Lattice, hypothesis: list[str]) -> list[Piece]:
    codes = {word: code for code, word in enumerate(hypothesis)}

    def advance(row: _Row, parts: Lattice, heard: _Row, step: int) -> _Row:
        """Cell j holds the distance to the first j words heard, less j: an insertion then costs nothing."""
        for part in parts[::step]:
            if isinstance(part, Choice):
                best = advance(row, part.branches[0], heard, step)
                for branch in part.branches[1:]:
                    best = np.minimum(best, advance(row, branch, heard, step))
                row = best
                continue
            for word in part.words[::step]:
                diagonal = row[:-1] - (heard == codes.get(word, -1))
                row = row + 1
                np.minimum(row[1:], diagonal, out=row[1:])
                np.minimum.accumulate(row, out=row)
        return row

    def distances(parts: Lattice, heard: _Row, step: int = 1) -> _Row:
        return advance(np.zeros(len(heard) + 1, np.int32), parts, np.ascontiguousarray(heard[::step]), step)

    def solve(parts: Lattice, heard: _Row) -> list[Piece]:
        pieces = [part for part in parts if isinstance(part, Piece)]
        if len(pieces) == len(parts):
            return pieces
        if len(parts) == 1 and isinstance(parts[0], Choice):
            return solve(min(parts[0].branches, key=lambda branch: distances(branch, heard)[-1]), heard)
        left, right = parts[: len(parts) // 2], parts[len(parts) // 2 :]
        cut = int(np.argmin(distances(left, heard) + distances(right, heard, -1)[::-1]))
        return solve(left, heard[:cut]) + solve(right, heard[cut:])

    return solve(lattice, np.array([codes[word] for word in hypothesis], np.int32))
