"""cpWER: each speaker's words against those of the model's speaker that fits best (Watanabe et al., 2020)."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from rapidfuzz.distance import Levenshtein

from misheard_ingest.scoring.alignment import align
from misheard_ingest.scoring.recordings.overlaps import n_errors
from misheard_ingest.scoring.recordings.sharing import turn_edges
from misheard_ingest.scoring.recordings.speech import Indices
from misheard_ingest.turns import Turn


def speaker_errors(
    turns: Sequence[Turn], said: list[list[str]], heard: list[str], speakers: Indices, turn_of: Indices
) -> Indices:
    """Each turn's share. A word given to the wrong speaker is inserted in the turn where it was heard."""
    from scipy.optimize import linear_sum_assignment

    by_speaker = defaultdict(list)
    for index, turn in enumerate(turns):
        by_speaker[turn.speaker].append(index)
    own_turns = list(by_speaker.values())
    references = [[word for turn in each for word in said[turn]] for each in own_turns]
    positions = [np.flatnonzero(speakers == speaker) for speaker in np.unique(speakers)]
    hypotheses = [[heard[position] for position in each.tolist()] for each in positions]
    # What pairing two speakers saves, against deleting all of one and inserting all of the other.
    savings = [[len(a) + len(b) - Levenshtein.distance(a, b) for b in hypotheses] for a in references]

    errors = np.array([len(words) for words in said], np.int64)
    is_inserted = np.ones(len(heard), bool)
    for own, other in zip(*linear_sum_assignment(np.array(savings), maximize=True), strict=True):
        alignment = align(references[own], hypotheses[other])
        is_inserted[positions[other]] = [step == "I" for step in alignment if step != "D"]
        edges = turn_edges(alignment, [len(said[turn]) for turn in own_turns[own]])
        errors[own_turns[own]] = [n_errors(alignment[a:b].replace("I", "")) for a, b in pairwise(edges)]
    return errors + np.bincount(turn_of[is_inserted], minlength=len(turns))
