"""Aligns one hypothesis with its reference."""

import re
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from misheard_ingest.scoring.languages.scripts import join_unspaced

_LETTERS = {"replace": "S", "delete": "D", "insert": "I"}
_RUNAWAY_EXTRA_WORDS = 10
_RUNAWAY_EXTRA_CHARACTERS = 100
_RUNAWAY_STRETCH = "I" * 50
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
    for operation, position, _ in Levenshtein.editops(reference, hypothesis).as_list():  # type: ignore[misc]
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
    for block in Levenshtein.opcodes(scored, words):
        own = steps[block.src_start : block.src_end]
        if block.tag == "equal":
            result += own
        else:
            joined = "".join(own)
            letter = "S" if "S" in joined else "I" if "I" in joined else "C"
            result.append("D" * joined.count("D") + letter * (block.dest_end - block.dest_start))
    return "".join(result) + alignment[len(alignment.rstrip("D")) :]


def character_errors(reference: str, hypothesis: str) -> int:
    # With a hint the library searches a band around the diagonal, and widens it until the result is exact.
    hint = len(reference) // 16 if len(reference) > _LONG_TEXT else None
    return Levenshtein.distance(reference, hypothesis, score_hint=hint)


def is_runaway(reference: Tokens, hypothesis: Tokens, alignment: str) -> bool:
    """Whether the model wrote far more than was said, as when it loops or hallucinates."""
    said, written = len(reference.words), len(hypothesis.words)
    if written > 2 * said and written - said >= _RUNAWAY_EXTRA_WORDS:
        return True
    said, written = len(reference.characters), len(hypothesis.characters)
    if written > 2 * said and written - said >= _RUNAWAY_EXTRA_CHARACTERS:
        return True
    return _RUNAWAY_STRETCH in alignment
