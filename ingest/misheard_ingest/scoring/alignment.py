"""Aligns one hypothesis with its reference."""

import re
from collections import Counter
from itertools import accumulate, pairwise
from typing import NamedTuple, cast

from rapidfuzz.distance import Levenshtein

from misheard_ingest.scoring.languages.scripts import join_unspaced

_LETTERS = {"replace": "S", "delete": "D", "insert": "I"}
# From this length, the library gets a hint of the distance. It then searches a band around the diagonal,
# which it widens until the result is exact.
_LONG_TEXT = 2_000
_STEPS_PER_PIECE = 200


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
    if len(reference) > _LONG_TEXT:
        edits = Levenshtein.editops(*numbered(reference, hypothesis), score_hint=len(reference) // 5)
    else:
        edits = Levenshtein.editops(reference, hypothesis)
    for operation, position, _ in cast("list[tuple[str, int, int]]", edits.as_list()):
        steps.append("C" * (position - done) + _LETTERS[operation])
        done = position + (operation != "insert")
    return "".join(steps) + "C" * (len(reference) - done)


def numbered(words: list[str], others: list[str]) -> tuple[list[int], list[int]]:
    """The commonest words get the lowest numbers, which the library looks up without hashing."""
    numbers = {word: number for number, (word, _) in enumerate(Counter(words).most_common(), 1)}
    return [numbers[word] for word in words], [numbers.get(word, 0) for word in others]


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


def character_errors(reference: Tokens, hypothesis: Tokens, alignment: str) -> int:
    is_long = len(reference.characters) > _LONG_TEXT
    hint = _errors_in_pieces(reference.words, hypothesis.words, alignment) if is_long else None
    return Levenshtein.distance(reference.characters, hypothesis.characters, score_hint=hint)


def _errors_in_pieces(reference: list[str], hypothesis: list[str], alignment: str) -> int:
    """A little more than the character errors, and quick to count: the words' alignment says where to cut."""
    errors = i = j = 0
    for start in range(0, len(alignment), _STEPS_PER_PIECE):
        steps = alignment[start : start + _STEPS_PER_PIECE]
        said = reference[i : (i := i + len(steps) - steps.count("I"))]
        heard = hypothesis[j : (j := j + len(steps) - steps.count("D"))]
        errors += Levenshtein.distance(tokens(said).characters, tokens(heard).characters) + 1  # for the space
    return errors
