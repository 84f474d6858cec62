"""Cuts one alignment at the edges of the reference's turns."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from rapidfuzz.distance import Levenshtein

from misheard_ingest.scoring.recordings.speech import Indices, Words
from misheard_ingest.turns import Turn

_MOST_COMPARED = 20  # words


def letters(alignment: str) -> Indices:
    return np.frombuffer(alignment.encode(), np.uint8).astype(np.int64)


def turn_edges(alignment: str, sizes: Sequence[int]) -> list[int]:
    """The step at which each turn starts, and the end. Words inserted between two go to the later one."""
    after_word = np.concatenate([[0], np.flatnonzero(letters(alignment) != ord("I")) + 1])
    return [0, *after_word[np.cumsum(sizes[:-1], dtype=np.int64)].tolist(), len(alignment)]


def share_out(
    alignment: str, turns: Sequence[Turn], said: Sequence[list[str]], words: Words
) -> tuple[list[str], Indices]:
    """Each turn's steps, and each heard word's turn."""
    edges = turn_edges(alignment, list(map(len, said)))
    steps = [alignment[start:end] for start, end in pairwise(edges)]
    n_heard = 0  # before the earlier turn
    for earlier, later in pairwise(range(len(turns))):
        # Errors on both sides of an edge can be shared out in several ways, at the same cost.
        before, after = steps[earlier].rstrip("SDI"), steps[later].lstrip("SDI")
        tail, head = steps[earlier][len(before) :], steps[later][: len(steps[later]) - len(after)]
        first = n_heard + _n_heard(before)
        if between := range(first, first + _n_heard(tail + head)):
            ending = said[earlier][len(said[earlier]) - _n_said(tail) :]
            opening = said[later][: _n_said(head)]
            if len(choices := _equal_cuts(len(ending), len(opening), between, len(tail + head))) > 1:
                cut = _timed_cut(choices, turns[earlier], turns[later], words)
                if cut is None and not (said[earlier] and said[later]):
                    # A turn with no words is speech that the transcriber could not make out.
                    cut = choices[0] if said[earlier] else choices[-1]
                cut = _likeliest_cut(choices, between, ending, opening, words) if cut is None else cut
                steps[earlier] = before + _errors(len(ending), cut - first)
                steps[later] = _errors(len(opening), between.stop - cut)[::-1] + after
        n_heard += _n_heard(steps[earlier])
    return steps, np.repeat(np.arange(len(turns)), list(map(_n_heard, steps)))


def _n_said(steps: str) -> int:
    return len(steps) - steps.count("I")


def _n_heard(steps: str) -> int:
    return len(steps) - steps.count("D")


def _errors(n_said: int, n_heard: int) -> str:
    return "S" * min(n_said, n_heard) + "D" * (n_said - n_heard) + "I" * (n_heard - n_said)


def _equal_cuts(n_ending: int, n_opening: int, between: range, n_errors: int) -> range:
    """The heard words at which the later turn can start without one error more, or one fewer."""
    if n_errors != max(n_ending + n_opening, len(between)):
        return range(0)
    low, high = sorted((between.start + n_ending, between.stop - n_opening))
    return range(max(low, between.start), min(high, between.stop) + 1)


def _timed_cut(choices: range, earlier: Turn, later: Turn, words: Words) -> int | None:
    if earlier.end is None or later.start is None or words.starts is None:
        return None
    edge = min((earlier.end + later.start) / 2, later.start)
    return choices[np.append(words.starts[choices[0] : choices[-1]] >= edge, True).argmax()]


def _likeliest_cut(
    choices: range, between: range, ending: list[str], opening: list[str], words: Words
) -> int:
    """Where the model ends a sentence, or else where the spellings fit best, or else the last."""
    ends = [cut for cut in choices if words.starts_a_sentence(cut)] or list(choices)
    if max(len(between), len(ending), len(opening)) > _MOST_COMPARED:
        return ends[-1]

    def misfit(cut: int) -> int:
        sides = ((ending, words.scored[between.start : cut]), (opening, words.scored[cut : between.stop]))
        return sum(Levenshtein.distance("".join(said), "".join(heard)) for said, heard in sides)

    return min(reversed(ends), key=misfit)
