"""Cuts one alignment at the edges of the reference's turns."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from misheard_ingest.scoring.recordings.speech import Indices, Words
from misheard_ingest.turns import Turn

_INSERTIONS = re.compile("I*")


def letters(alignment: str) -> Indices:
    return np.frombuffer(alignment.encode(), np.uint8).astype(np.int64)


def turn_edges(alignment: str, sizes: Sequence[int]) -> list[int]:
    """The step at which each turn starts, and the end. Words inserted between two go to the later one."""
    after_word = np.concatenate([[0], np.flatnonzero(letters(alignment) != ord("I")) + 1])
    return [0, *after_word[np.cumsum(sizes[:-1], dtype=np.int64)].tolist(), len(alignment)]


def share_out(
    alignment: str, turns: Sequence[Turn], sizes: Sequence[int], words: Words
) -> tuple[list[str], Indices]:
    """Each turn's steps, and each heard word's turn. `sizes` are the turns' numbers of words."""
    n_heard = np.concatenate([[0], np.cumsum(letters(alignment) != ord("D"))])
    edges = turn_edges(alignment, sizes)
    for turn in range(1, len(turns)):
        step = edges[turn] = max(edges[turn], edges[turn - 1])
        if alignment[step : step + 1] == "I" and (found := _INSERTIONS.match(alignment, step)):
            between = range(n_heard[step], n_heard[found.end()])
            edges[turn] += _n_earlier(between, turns[turn - 1 : turn + 1], sizes[turn - 1 : turn + 1], words)
    turn_of = np.repeat(np.arange(len(turns)), np.diff(n_heard[edges]))
    return [alignment[start:end] for start, end in pairwise(edges)], turn_of


def _n_earlier(between: range, turns: Sequence[Turn], sizes: Sequence[int], words: Words) -> int:
    """How many of the words inserted between two turns belong to the first. No choice changes the total."""
    earlier, later = turns
    if words.starts is not None and earlier.end is not None and later.start is not None:
        is_later = words.starts[between.start : between.stop] >= (earlier.end + later.start) / 2
        return int(np.append(is_later, True).argmax())
    if not all(sizes):  # a turn with no words is speech that the transcriber could not make out
        return 0 if sizes[0] else len(between)
    ends = (word for word in range(between.stop, between.start - 1, -1) if words.starts_a_sentence(word))
    return next(ends, between.stop) - between.start
