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
_MAX_CONTEXT = 20
_PLAIN = frozenset({str})

_Rewrites = dict[tuple[int, int], list[tuple[int, int, list[str], int]]]  # by end: start, words and errors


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
    if not _PLAIN.issuperset(map(type, best)):
        # A number with one wrong digit is one error, where the reference has a word for each digit.
        own = set(said)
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
    """Edit distance with one more kind of step: a rewrite. Gives `heard` itself if there is none."""
    rewrites: _Rewrites = {}
    for i, j, i_end, j_end in matches(said, heard, language):
        rewrites.setdefault((i_end, j_end), []).append((i, j, said[i:i_end], 0))
    if Digits in map(type, said):
        _add_wrong_numbers(rewrites, said, heard)
    if not rewrites:
        return heard
    costs = [list(range(len(heard) + 1))]
    for i, word in enumerate(said, 1):
        above, row = costs[-1], [i]
        costs.append(row)
        for j, other in enumerate(heard, 1):
            cost = min(above[j - 1] + (word != other), above[j] + 1, row[-1] + 1)
            for i_start, j_start, _, errors in rewrites.get((i, j), ()):
                cost = min(cost, costs[i_start][j_start] + errors)
            row.append(cost)
    return _trace(said, heard, costs, rewrites)


def _add_wrong_numbers(rewrites: _Rewrites, said: list[str], heard: list[str]) -> None:
    """Where the reference has a number as one word, about as many single digits are one wrong number."""
    for i, word in enumerate(said):
        if isinstance(word, Digits) and len(word) > 1:
            for j in range(len(heard)):
                for end in range(j + max(len(word) - 1, 2), min(j + len(word) + 1, len(heard)) + 1):
                    number = "".join(heard[j:end])
                    if len(number) == end - j and number.isdigit():
                        rewrites.setdefault((i + 1, end), []).append((i, j, [number], number != word))


def _trace(said: list[str], heard: list[str], costs: list[list[int]], rewrites: _Rewrites) -> list[str]:
    """Walk back along a cheapest path, rewriting only where no plain step does as well."""
    backwards: list[str] = []
    i, j = len(said), len(heard)
    while i and j:
        cost = costs[i][j]
        if cost == costs[i - 1][j - 1] + (said[i - 1] != heard[j - 1]):
            i, j = i - 1, j - 1
            backwards.append(heard[j])
        elif cost == costs[i - 1][j] + 1:
            i -= 1
        elif cost == costs[i][j - 1] + 1:
            j -= 1
            backwards.append(heard[j])
        else:
            i, j, words, _ = next(
                step for step in rewrites[i, j] if costs[step[0]][step[1]] + step[3] == cost
            )
            backwards += reversed(words)
    return heard[:j] + backwards[::-1]
