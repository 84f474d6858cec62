"""Finds listed words and phrases in normalised transcripts, and judges each by the alignment."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from typing import NamedTuple

_POSSESSIVE = re.compile(r"'(?<=\S')s(?!\S)")


class Mention(NamedTuple):
    term: str
    start: int
    end: int


class Outcome(NamedTuple):
    """`other_words` are what the model wrote for a missed term, or what was said for an invented one."""

    term: str
    kind: str  # right, missed or invented
    other_words: str | None = None


class TermList:
    def __init__(self, forms: Iterable[tuple[str, list[str]]]) -> None:
        """`forms` has each term with its normalised words. Of terms that read alike, the first names all."""
        self._terms: dict[tuple[str, ...], str] = {}
        for term, words in forms:
            self._terms.setdefault(tuple(_bare_words(" ".join(words))), term)
        self._terms.pop((), None)
        lengths: dict[str, set[int]] = {}
        for form in self._terms:
            lengths.setdefault(form[0], set()).add(len(form))
        self._lengths = {first: sorted(each, reverse=True) for first, each in lengths.items()}

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(self._terms.values()))

    def mentions(self, text: str) -> list[Mention]:
        """From left to right, the longest first, so that no word counts twice."""
        words, mentions, done = _bare_words(text), [], 0
        if self._lengths.keys().isdisjoint(words):
            return []
        for start in [at for at, word in enumerate(words) if word in self._lengths]:
            for length in self._lengths[words[start]] if start >= done else ():
                form = tuple(words[start : start + length])
                if term := self._terms.get(form):
                    mentions.append(Mention(term, start, done := start + len(form)))
                    break
        return mentions


def _bare_words(text: str) -> list[str]:
    """A possessive mentions its owner."""
    return _POSSESSIVE.sub("", text).split()


def outcomes(
    reference: str, said: list[Mention], hypothesis: str, heard: list[Mention], alignment: str
) -> list[Outcome]:
    """A term is right where all its words are. One that was written where they are not is invented."""
    if not (said or heard):
        return []
    sides = _Side(reference, alignment, "I"), _Side(hypothesis, alignment, "D")
    missed, invented = (
        [each for each in mentions if not side.is_right(each)]
        for side, mentions in zip(sides, (said, heard), strict=True)
    )
    # An alignment may pair the words among errors in several ways at one cost, and part a term from itself.
    strays: dict[tuple[str, int], list[Mention]] = {}
    for each in invented:
        strays.setdefault((each.term, sides[1].error_run(each)), []).append(each)
    wrong = {
        each
        for each in missed
        if not ((same := strays.get((each.term, sides[0].error_run(each)))) and same.pop())
    }
    return [
        *(
            Outcome(m.term, "missed", sides[0].opposite(m, sides[1]))
            if m in wrong
            else Outcome(m.term, "right")
            for m in said
        ),
        *(
            Outcome(m.term, "invented", sides[1].opposite(m, sides[0]))
            for each in strays.values()
            for m in each
        ),
    ]


class _Side:
    """The reference or the hypothesis, with the step of the alignment at which each word stands."""

    def __init__(self, text: str, alignment: str, absent: str) -> None:
        self._alignment = alignment
        self._absent = absent
        self.words = text.split()
        self.steps = [at for at, step in enumerate(alignment) if step != absent]

    def _stretch(self, mention: Mention) -> slice:
        return slice(self.steps[mention.start], self.steps[mention.end - 1] + 1)

    def is_right(self, mention: Mention) -> bool:
        return not self._alignment[self._stretch(mention)].strip("C")

    def error_run(self, mention: Mention) -> int:
        """Equal for mentions that start with no correct word between them."""
        return self._alignment.rfind("C", 0, self.steps[mention.start])

    def opposite(self, mention: Mention, other: _Side) -> str:
        """The other's words for a mention, with one more where it split a word in two."""
        stretch, letter = self._stretch(mention), self._absent
        start, stop = stretch.start, stretch.stop
        if self._alignment[start] != "C" and self._alignment[start - 1 : start] == letter:
            start -= 1
        if self._alignment[stop - 1] != "C" and self._alignment[stop : stop + 1] == letter:
            stop += 1
        return " ".join(other.words[bisect_left(other.steps, start) : bisect_left(other.steps, stop)])
