"""Speech at the same time has no one order: a model may write "yes" in the middle of another's sentence."""

from collections.abc import Sequence

from misheard_ingest.scoring.alignment import align
from misheard_ingest.turns import Turn, overlapping


def untangle(
    turns: Sequence[Turn], said: list[list[str]], heard: list[str], owned: list[list[int]], steps: list[str]
) -> None:
    """Move a word that is an error in one turn to an overlapping turn in which it is correct.

    `owned` has each turn's positions in `heard`, and `steps` its alignment. Both are changed in place.
    """

    def aligned(turn: int, positions: list[int]) -> str:
        return align(said[turn], [heard[position] for position in positions])

    for pair in overlapping(turns):
        if not all(steps[turn].strip("C") for turn in pair):
            continue
        correct = {turn: _correct(owned[turn], steps[turn]) for turn in pair}
        spare = {position for turn in pair for position in owned[turn]}.difference(*correct.values())
        owners = {position: turn for turn in pair for position in owned[turn]}
        for turn in sorted(pair, key=lambda turn: len(said[turn])):
            offered = sorted(correct[turn] | spare)
            taken = _correct(offered, aligned(turn, offered)) & spare
            owners |= dict.fromkeys(taken, turn)
            spare -= taken
        moved = [sorted(position for position in owners if owners[position] == turn) for turn in pair]
        alignments = list(map(aligned, pair, moved, strict=True))
        if sum(map(n_errors, alignments)) < sum(n_errors(steps[turn]) for turn in pair):
            for turn, positions, alignment in zip(pair, moved, alignments, strict=True):
                owned[turn], steps[turn] = positions, alignment


def n_errors(alignment: str) -> int:
    return len(alignment) - alignment.count("C")


def _correct(positions: list[int], alignment: str) -> set[int]:
    return {
        position for position, step in zip(positions, alignment.replace("D", ""), strict=True) if step == "C"
    }
