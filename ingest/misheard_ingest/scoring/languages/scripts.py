"""Writing systems: which have no spaces between words, and which are not Latin."""

import regex

# The long-vowel signs of Japanese belong to no script in Unicode.
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Bopomofo}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ーｰ]"

_unspaced = regex.compile(UNSPACED)
_token = regex.compile(rf"(?={UNSPACED})\X|[^\s{UNSPACED}]+", regex.V1)
_space_by_unspaced = regex.compile(rf" (?:(?={UNSPACED})|(?<={UNSPACED}\p{{M}}* ))")
# A lone letter such as π or Ω is a symbol in English text, not a word of another language.
_other_script = regex.compile(
    rf"{UNSPACED}|\p{{Hangul}}|[\p{{L}}--\p{{Latin}}--\p{{Common}}][[\p{{L}}\p{{M}}]--\p{{Latin}}]", regex.V1
)
_pile_of_marks = regex.compile(r"\p{M}{30}(?=\p{M})")


def has_unspaced(text: str) -> bool:
    return not text.isascii() and _unspaced.search(text) is not None


def has_other_script(text: str) -> bool:
    """Whether the text has a word in a script other than Latin."""
    return not text.isascii() and _other_script.search(text) is not None


def split_unspaced(text: str) -> str:
    """Make each grapheme of an unspaced script a token. Other words stay whole."""
    return " ".join(_token.findall(text)) if has_unspaced(text) else text


def join_unspaced(text: str) -> str:
    """Drop the spaces beside unspaced script, which must not count as characters."""
    return str(_space_by_unspaced.sub("", text)) if has_unspaced(text) else text


def stream_safe(text: str) -> str:
    """Break up piles of combining marks, which Unicode normalisation sorts in quadratic time."""
    return text if text.isascii() else str(_pile_of_marks.sub("\\g<0>\u034f", text))
