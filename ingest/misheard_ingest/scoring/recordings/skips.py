"""Finds the longest stretch of a recording for which a model wrote next to nothing."""

from typing import NamedTuple

import numpy as np

from misheard_ingest.scoring.recordings.sharing import letters

MANY_WORDS = 50  # about twenty seconds of speech
_FEWEST_WORDS = 20
_LARGE_SHARE = 0.2
# An alignment scatters a few words over a gap, where they match by chance. Each offsets this many deletions.
_WEIGHT_OF_A_WORD = 4
_LAST_WORDS = 5


class Skip(NamedTuple):
    start: int
    """Reference words before it."""
    n_words: int
    is_to_the_end: bool


def longest_skip(alignment: str) -> Skip | None:
    steps = letters(alignment)
    is_deleted = steps == ord("D")
    gains = np.concatenate([[0], np.cumsum(np.where(is_deleted, 1, -_WEIGHT_OF_A_WORD))])
    end = int((gains - np.minimum.accumulate(gains)).argmax())
    start = int(gains[: end + 1].argmin())
    n_said = np.concatenate([[0], np.cumsum(steps != ord("I"))]).tolist()
    n_lost = int(is_deleted[start:end].sum())
    if n_lost < min(MANY_WORDS, max(_FEWEST_WORDS, _LARGE_SHARE * n_said[-1])):
        return None
    n_heard_after = int((~is_deleted[end:]).sum())
    return Skip(n_said[start], n_lost, n_heard_after <= _LAST_WORDS)
