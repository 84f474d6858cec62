"""Which words are rare in a language, by wordfreq's lists."""

import functools
from collections.abc import Callable, Iterator
from itertools import pairwise

from misheard_ingest.scoring.text.folds import folded

IsRare = Callable[[str], bool]

# A list has a step for each hundredth of a power of ten, so the 600th is one word in a million.
_RARE_STEP = 600
_EVERYDAY_STEP = 370
_LONGEST_PIECE = 6
_LIST_OF = {"hr": "sh", "bs": "sh", "sr": "sh", "yue": "zh"}
# Their lists hold pieces that are written without spaces between them.
_LISTED_IN_PIECES = ("zh", "ja", "ko")


@functools.cache
def rarity(language: str) -> IsRare | None:
    """Tells a rare word from a common one. None for a language that has no list."""
    from langcodes import Language
    from wordfreq import available_languages, get_frequency_list
    from wordfreq.preprocess import preprocess_text

    listed = _LIST_OF.get(language, language)
    if listed not in available_languages("small"):
        return None
    lists = get_frequency_list(listed, "small")[:_RARE_STEP]
    common = {word: step for step, words in enumerate(lists) for word in words}
    spelled_as = Language.get("sr" if language == "sr" else listed)  # Serbian is listed in Latin letters

    def is_rare(word: str) -> bool:
        if word in common:
            return False
        if listed in _LISTED_IN_PIECES:
            return word.isascii() or _falls_apart(folded(word, listed), common)
        stem = max(word.split("'"), key=len)  # John's, l'homme
        return not any(preprocess_text(form, spelled_as) in common for form in (word, stem))

    return is_rare


def _falls_apart(text: str, steps: dict[str, int]) -> bool:
    """A word that the list lacks falls into single characters, and they are not all everyday ones."""
    lone = [steps.get(piece, _RARE_STEP) if len(piece) == 1 else 0 for piece in _pieces(text, steps)]
    return _RARE_STEP in lone or any(sum(pair) >= 2 * _EVERYDAY_STEP for pair in pairwise(lone))


def _pieces(text: str, steps: dict[str, int]) -> Iterator[str]:
    """The longest listed word at each place, or else one character."""
    start = 0
    while start < len(text):
        longer = (text[start : start + length] for length in range(_LONGEST_PIECE, 1, -1))
        piece = next((each for each in longer if each in steps), text[start])
        yield piece
        start += len(piece)
