"""Rewrites a hypothesis in the reference's own words wherever the two would be read aloud alike.

The reference never changes, so its number of words is the same for every model. Only the stretches around
errors are looked at, which keeps the cost linear in the length of a transcript.
"""

import re
from collections.abc import Iterator

from rapidfuzz.distance import Levenshtein

from misheard_ingest.scoring.equivalence import matches
from misheard_ingest.scoring.words import Digits

# A few correct words between errors may be matched by chance, so they do not end a stretch until it is long.
_STRETCH = re.compile(r"[SDI](?:C{0,3}[SDI]){0,12}(?:C?[SDI]){0,24}[SDI]{0,150}")
_DIGIT_RUN = re.compile(r"\d{2,}")
_MAX_CONTEXT = 20
_PLAIN = frozenset({str})


_Rewrite = tuple[int, int, int, int, list[str]]  # as a Match, then the words to write


def towards(reference: list[str], hypothesis: list[str], alignment: str, language: str) -> list[str] | None:
    """The hypothesis with fewer errors, or None if it stays as it is."""
    result: list[str] = []
    done = 0
    for said, start, end in _stretches(reference, hypothesis, alignment):
        heard = hypothesis[start:end]
        if _may_match(said, heard) and (better := _rewritten(said, heard, language)) is not heard:
            result += hypothesis[done:start] + better
            done = end
    return result + hypothesis[done:] if done else None


def _stretches(
    reference: list[str], hypothesis: list[str], alignment: str
) -> Iterator[tuple[list[str], int, int]]:
    """The reference words of each stretch with errors, and where it starts and ends in the hypothesis."""
    step = i = j = 0  # where the last stretch ended
    while found := _STRETCH.search(alignment, step):
        start, end = found.span()
        n_correct = start - step
        lead = n_correct and _context(
            reference, hypothesis, i + n_correct - 1, j + n_correct - 1, -1, n_correct
        )
        i, j = i + n_correct, j + n_correct
        steps = found[0]
        i_end, j_end = i + len(steps) - steps.count("I"), j + len(steps) - steps.count("D")
        following = alignment[end : end + _MAX_CONTEXT]
        n_correct = len(following) - len(following.lstrip("C"))
        tail = n_correct and _context(reference, hypothesis, i_end, j_end, 1, n_correct)
        yield reference[i - lead : i_end + tail], j - lead, j_end + tail
        step, i, j = end + tail, i_end + tail, j_end + tail


def _context(reference: list[str], hypothesis: list[str], i: int, j: int, direction: int, most: int) -> int:
    """How many correct words from here may belong with the errors: "it" in "it's", digits, letters."""
    count = 0
    while count < most and count < _MAX_CONTEXT:
        if type(reference[i]) is str and type(hypothesis[j]) is str and len(reference[i]) > 1:
            break
        count, i, j = count + 1, i + direction, j + direction
    return count


def _may_match(said: list[str], heard: list[str]) -> bool:
    """A quick test that spares most stretches the search."""
    if not said or not heard:
        return False
    if not _PLAIN.issuperset(map(type, said + heard)):
        return True
    for words, others in ((said, heard), (heard, said)):
        if len(others) > 1:
            joined, spaced = "".join(others), " ".join(others)
            for word in words:
                if word in joined and joined.count(word) > spaced.count(word):
                    return True
    return False


def _rewritten(said: list[str], heard: list[str], language: str) -> list[str]:
    best = _cheapest(said, heard, language)
    if best is not said and not _PLAIN.issuperset(map(type, best)):
        # A number with one wrong digit is one error, where the reference has a word for each digit.
        own = "".join(said).replace("/", "")  # a number that is all there was refused for a reason
        apart = [
            digit
            for word in best
            for digit in ((isinstance(word, Digits) and word not in own and word.digits()) or [word])
        ]
        if len(apart) > len(best):
            if language != "en":  # English number words are digits already
                apart = _cheapest(said, apart, language)
            if Levenshtein.distance(said, apart) < Levenshtein.distance(said, best):
                return apart
    return best


def _cheapest(said: list[str], heard: list[str], language: str) -> list[str]:
    """After the rewrites that leave the fewest errors. Gives `heard` itself if none helps."""
    rewrites: list[_Rewrite] = []
    for i, j, i_end, j_end in matches(said, heard, language):
        if i_end - i == len(said) and j_end - j == len(heard):
            return said
        rewrites.append((i, j, i_end, j_end, said[i:i_end]))
    if Digits in map(type, said):
        rewrites += _wrong_numbers(said, heard)
    if not rewrites:
        return heard
    most = 30 + 2 * min(len(said), len(heard))
    if len(rewrites) > most:  # digits or letters that repeat: keep those that lie about level
        rewrites.sort(key=lambda rewrite: abs(rewrite[0] * len(heard) - rewrite[1] * len(said)))
    # The best way to the end of each rewrite: errors, rewrites made, where it ends, and the words so far.
    ways: list[tuple[int, int, int, int, list[str]]] = [(0, 0, 0, 0, [])]
    the_end: _Rewrite = (len(said), len(heard), len(said), len(heard), [])
    for i, j, i_end, j_end, words in (*sorted(rewrites[:most]), the_end):
        errors, count, done, before = min(
            (errors + Levenshtein.distance(said[i_done:i], heard[j_done:j]), count, j_done, before)
            for errors, count, i_done, j_done, before in ways
            if i_done <= i and j_done <= j
        )
        errors += words != said[i:i_end]
        ways.append((errors, count + 1, i_end, j_end, before + heard[done:j] + words))
    return ways[-1][-1] if count else heard


def _wrong_numbers(said: list[str], heard: list[str]) -> Iterator[_Rewrite]:
    """Where the reference has a number as one word, about as many single digits are one wrong number."""
    digits = "".join([word if len(word) == 1 else " " for word in heard])
    for run in _DIGIT_RUN.finditer(digits):
        for i, word in enumerate(said):
            if isinstance(word, Digits) and len(word) > 1:
                for j in range(*run.span()):
                    for end in range(j + max(len(word) - 1, 2), min(j + len(word) + 1, run.end()) + 1):
                        if digits[j:end] != word:
                            yield i, j, i + 1, end, [digits[j:end]]
