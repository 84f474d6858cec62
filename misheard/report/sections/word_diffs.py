"""A transcript's errors as runs of words, cut down to its worst passage."""

from itertools import accumulate

from misheard.queries.marts import Row
from misheard.report import limits

ELLIPSIS = "…"


def word_diff(transcript: Row) -> list[list[str]]:
    """From a row of `utterance_transcripts`: runs of words [heard right, missed, heard instead]."""
    letters = transcript["alignment"]
    first, last = _worst_passage(letters)
    said = iter(transcript["normalized_reference"].split()[first - letters.count("I", 0, first) :])
    heard = iter(transcript["normalized_hypothesis"].split()[first - letters.count("D", 0, first) :])
    runs: list[tuple[list[str], list[str], list[str]]] = [([ELLIPSIS] if first else [], [], [])]
    for letter in letters[first:last]:
        right, missed, instead = runs[-1]
        if letter == "C":
            if missed or instead:
                runs.append((right := [], [], []))
            right.append(next(said))
            next(heard)
        if letter in "SD":
            missed.append(next(said))
        if letter in "SI":
            instead.append(next(heard))
    if last < len(letters):
        runs.append(([ELLIPSIS], [], []))
    return [[shortened(" ".join(words)) for words in run] for run in runs]


def shortened(text: str) -> str:
    return text if len(text) <= limits.CHARACTERS_PER_TEXT else text[: limits.CHARACTERS_PER_TEXT] + ELLIPSIS


def _worst_passage(letters: str) -> tuple[int, int]:
    length = min(limits.WORDS_PER_UTTERANCE, len(letters))
    errors = [0, *accumulate(letter != "C" for letter in letters)]
    first = max(range(len(letters) - length + 1), key=lambda start: errors[start + length] - errors[start])
    return first, first + length
