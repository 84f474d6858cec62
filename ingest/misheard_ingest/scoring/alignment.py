"""Aligns one hypothesis with its reference."""

import re
from itertools import accumulate, pairwise
from typing import NamedTuple, cast

from rapidfuzz.distance import Levenshtein

from misheard_ingest.scoring.languages.scripts import join_unspaced

_LETTERS = {"replace": "S", "delete": "D", "insert": "I"}
_LONG_TEXT = 2_000


class Tokens(NamedTuple):
    """A normalised text, as the two alignments need it."""

    text: str
    words: list[str]
    characters: str


def tokens(words: list[str]) -> Tokens:
    text = " ".join(words)
    return Tokens(text, words, text if text.isascii() else join_unspaced(text))


def align(reference: list[str], hypothesis: list[str]) -> str:
    """A letter a step: Correct, Substitution, Deletion or Insertion."""
    if reference == hypothesis:
        return "C" * len(reference)
    steps = []
    done = 0
    edits = Levenshtein.editops(reference, hypothesis, score_hint=_hint(len(reference), 5))
    for operation, position, _ in cast("list[tuple[str, int, int]]", edits.as_list()):
        steps.append("C" * (position - done) + _LETTERS[operation])
        done = position + (operation != "insert")
    return "".join(steps) + "C" * (len(reference) - done)


def alignment_over(words: list[str], scored_hypothesis: str, alignment: str) -> str:
    """The alignment with a step for each of a hypothesis's own words, which scoring may have rewritten."""
    scored = scored_hypothesis.split()
    if words == scored:
        return alignment
    steps = re.findall("D*[CSI]", alignment)  # each scored word, with the deletions before it
    result = []
    done = own_done = 0
    for block in Levenshtein.opcodes(scored, words).as_matching_blocks():
        result += _spread(steps[done : block.a], scored[done : block.a], words[own_done : block.b])
        done, own_done = block.a + block.size, block.b + block.size
        result += steps[block.a : done]
    return "".join(result) + alignment[len(alignment.rstrip("D")) :]


def _spread(steps: list[str], scored: list[str], words: list[str]) -> list[str]:
    """Give each word the worst step of the scored words that lie over the same share of the characters."""
    letters = "".join(step[-1] * len(word) for step, word in zip(steps, scored, strict=True))
    ends = list(accumulate(map(len, words), initial=0))
    shares = (
        letters[start * len(letters) // ends[-1] : -(-end * len(letters) // ends[-1])]
        for start, end in pairwise(ends)
    )
    return ["D" * "".join(steps).count("D"), *(max(share, default="C") for share in shares)]  # S > I > C


def character_errors(reference: str, hypothesis: str) -> int:
    return Levenshtein.distance(reference, hypothesis, score_hint=_hint(len(reference), 16))


def _hint(length: int, one_error_in: int) -> int | None:
    """With a hint the library searches a band around the diagonal, which it widens until it is exact."""
    return length // one_error_in if length > _LONG_TEXT else None
