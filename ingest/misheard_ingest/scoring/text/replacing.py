"""A study's own `replace` rules."""

from collections.abc import Callable, Mapping

import regex

from misheard_ingest.scoring.languages.scripts import UNSPACED

_WORD_CHARACTER = rf"[\w--{UNSPACED}]"
# Not between two characters of one word.
_EDGE = rf"(?:(?<!{_WORD_CHARACTER})|(?!{_WORD_CHARACTER}))"


def replacer(replacements: Mapping[str, str]) -> Callable[[str], str]:
    """Replaces whole words and phrases in any case, the longest first, and none twice."""
    by_key = {_key(old): new for old, new in replacements.items() if old.strip()}
    if not by_key:
        return str
    phrases = (
        r"\s+".join(map(regex.escape, key.split())).replace("'", "['’]")
        for key in sorted(by_key, key=len, reverse=True)
    )
    pattern = regex.compile(rf"{_EDGE}(?:{'|'.join(phrases)}){_EDGE}", regex.V1 | regex.IGNORECASE)
    return lambda text: str(pattern.sub(lambda found: by_key.get(_key(found[0]), found[0]), text))


def _key(phrase: str) -> str:
    return " ".join(phrase.casefold().replace("’", "'").split())
