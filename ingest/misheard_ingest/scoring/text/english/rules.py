"""The English normaliser.

Each chunk between spaces is turned into words once, alone. A second pass then settles the few words that
depend on their neighbours: numbers, units, fillers and loose apostrophes.
"""

import re
import unicodedata
from itertools import chain

import regex

from misheard_ingest.scoring.languages.scripts import split_unspaced
from misheard_ingest.scoring.text.english import vocabulary
from misheard_ingest.scoring.text.english.money import CURRENCIES, money, named_money
from misheard_ingest.scoring.text.english.spoken_numbers import (
    DIGITS,
    NUMBER_WORDS,
    SCALES,
    ZEROS,
    read_number,
    spoken,
)
from misheard_ingest.scoring.text.english.vocabulary import FILLERS, SIGNS, UNITS
from misheard_ingest.scoring.text.english.written_numbers import MONTHS, NUMBER, as_day, written
from misheard_ingest.scoring.text.folds import plain
from misheard_ingest.scoring.text.markup import speech_of
from misheard_ingest.scoring.text.memo import Memo
from misheard_ingest.scoring.text.words import Digits, Word, also, word_set

_ACCENT = regex.compile(r"(?<=\p{Latin})\p{Mn}+")
_LETTERS = str.maketrans({"œ": "oe", "æ": "ae", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "ı": "i"})
_LOOSE_ENDING = re.compile(r"(?<=\w) (?=n['’]t\b|['’](?:s|t|d|m|ll|re|ve)\b(?!['’]))", re.IGNORECASE)
_PIECE = regex.compile(
    rf"""(?P<minus>(?<![\w%.,)-])-(?=[{CURRENCIES}]?\.?\d))
    | (?P<range>(?<=^[{CURRENCIES}]?[\d.,:]+(?:%|[ap]m)?)[-–](?=[{CURRENCIES}]?[\d.,:]+[^\d-]*$))
    | (?P<number>{NUMBER})
    | (?P<scale>(?<=\d)(?:k|bn)\b|(?<=[{CURRENCIES}][\d.,]+)(?:m|mm|mn|b)\b)
    | (?P<sign>[{"".join(SIGNS.keys() - set("<>"))}]|^[<>](?=\d)|\#(?=\d))
    | (?P<temperature>(?<=°)[cf]\b)
    | (?P<dot>(?<=\w\w)\.(?=(?:com|org|net|edu|gov|io|ai|co|uk)\b)|(?<=\bwww)\.)
    | (?P<per>(?<=(?:\d|\b)(?:[mk]|mc)?[gml]|mmol|meq)/(?=(?:[dm]?l|kg|h|hr|s|min|day)\b))
    | (?P<word>uh-uh\b|[\p{{L}}\p{{Co}}][\p{{L}}\p{{M}}\p{{Co}}]*+(?:'\p{{L}}[\p{{L}}\p{{M}}]*+)*+)""",
    regex.VERBOSE,
)
_LONG_CHUNK = 200
_SCALE_LETTERS = {
    "k": "thousand",
    "m": "million",
    "mm": "million",
    "mn": "million",
    "b": "billion",
    "bn": "billion",
}
_REPEATS = {"double": 2, "triple": 3, "treble": 3}
_ENDINGS = word_set("t s m d ll re ve")
_UNSAID = frozenset({*FILLERS, *_REPEATS, *_ENDINGS})
_MONTHS = frozenset({*MONTHS, *(month[:3] for month in MONTHS), "sept"})
# On their own these are seldom counts, and read better as words.
_KEPT_AS_WORDS = word_set("one first second third oh o")
_BEFORE_THE_NOUN_POINT = word_set("the that this some which")
_DASH = "-"


class English:
    """Call it on a text to get its words."""

    def __init__(self) -> None:
        self._chunks = Memo(lambda chunk: tuple(_chunk(chunk)))

    def __call__(self, text: str) -> list[str]:
        text = speech_of(text)
        if "'" in text or "’" in text:
            text = _LOOSE_ENDING.sub("", text)
        words = list(chain.from_iterable(map(self._chunks.__getitem__, text.split())))
        return words if _UNSETTLED.isdisjoint(map(type, words)) else _in_context(words)


class _Pending(str):
    """A word whose neighbours decide what it becomes."""


class _Written(Word):
    """Digits whose neighbours are yet to be looked at. `word` is what they are on their own."""

    word: str


_UNSETTLED = frozenset({_Pending, _Written})


def _chunk(chunk: str) -> list[str]:
    word = chunk.strip(',.?!"').lower()
    if word.isascii() and word.removesuffix("'s").isalpha():
        return _word(word)
    chunk = plain(chunk).casefold()
    if not chunk.isascii():
        chunk = _ACCENT.sub("", unicodedata.normalize("NFD", chunk)).translate(_LETTERS)
        chunk = unicodedata.normalize("NFC", chunk)
    if chunk.strip(".,?!") == "'cause":
        return [also("because", "cause")]
    if len(chunk) > _LONG_CHUNK:  # a loop such as "1-1-1-…", over which looking back would be slow
        chunk = chunk.replace("-", " ")
    return [word for piece in _PIECE.finditer(chunk) for word in _piece(str(piece.lastgroup), piece[0])]


def _piece(kind: str, text: str) -> list[str]:
    match kind:
        case "number":
            return [_pending_number(word) for word in written(text)]
        case "minus":
            return [also("minus", "negative")]
        case "range":
            return [_Pending(_DASH)]
        case "scale":
            return [_Pending(_SCALE_LETTERS[text])]
        case "sign" if text == "#":
            return [also("number", "hash")]
        case "sign":
            return [_Pending(text) if text in CURRENCIES else also(*SIGNS[text])]
        case "temperature":
            return [also("celsius", "c", "centigrade") if text == "c" else also("fahrenheit", "f")]
        case "dot" | "per":
            return [kind]
    return [word for part in split_unspaced(text.replace("-", "")).split() for word in _word(part)]


def _pending_number(word: str) -> _Written:
    pending = _Written(word)
    pending.word = word
    return pending


def _word(word: str) -> list[str]:
    if word in NUMBER_WORDS or word in _UNSAID:
        return [_Pending(word)]
    return vocabulary.words_of(word)


def _in_context(words: list[str]) -> list[str]:
    if not _UNSAID.isdisjoint(words):
        words = _as_said(words)
    result: list[str] = []
    done = 0
    for at, word in enumerate(words):
        while at >= done and type(word) in _UNSETTLED:
            start = _number_start(words, at, done)
            result += words[done:start]
            found, done = _settle(words, start, result)
            result += found
    return result + words[done:]


def _as_said(words: list[str]) -> list[str]:
    """Without fillers, with "double five" as two words, and with "don t" as one."""
    result: list[str] = []
    for word in words:
        before = result[-1] if result else ""
        if before in _REPEATS and (word in DIGITS or word in ZEROS or (len(word) == 1 and word.isalnum())):
            result[-1:] = [_Pending(word) if word in ZEROS else word] * _REPEATS[before]
        elif type(word) is not _Pending:
            result.append(word)
        elif word in _ENDINGS and vocabulary.is_contraction(before, word):
            result[-1:] = vocabulary.words_of(f"{before}'{word}")
        elif (
            word not in FILLERS
            or (word == "mm" and _is_number(before))
            or (word == "er" and before in ("the", "an"))
        ):
            result.append(word)
    return result


def _is_number(word: str) -> bool:
    return word[:1].isdigit() or word in NUMBER_WORDS


def _number_start(words: list[str], at: int, done: int) -> int:
    """Step back over the plain words that can open a number: "a hundred", "point five", "oh seven"."""
    if at > done and words[at] in SCALES and words[at - 1] == "a":
        return at - 1
    if not _is_number(words[at]):
        return at
    at = _before_zeros(words, at, done)
    is_decimal = at > done and words[at - 1] == "point" and (words[at] in DIGITS or words[at] in ZEROS)
    if is_decimal and (at < 2 or words[at - 2] not in _BEFORE_THE_NOUN_POINT):
        return _before_zeros(words, at - 1, done)
    return at


def _before_zeros(words: list[str], at: int, done: int) -> int:
    while at > done and words[at - 1] in ZEROS:
        at -= 1
    return at


def _settle(words: list[str], at: int, before: list[str]) -> tuple[list[str], int]:
    """What the words from `at` become, and where the next begin."""
    word, following = words[at], words[at + 1] if at + 1 < len(words) else ""
    if word in _UNSAID:  # it turned out to be a word
        return [str(word)], at + 1
    if word == _DASH:  # "5-10" is read with "to" or without
        if isinstance(following, _Written | _Pending):
            found, end = _settle(words, at + 1, before)
            return [_or_also(found[0], *(f"to{each}" for each in _readings(found[0]))), *found[1:]], end
        return [], at + 1
    if word in CURRENCIES:
        amount = read_number(words, at + 1) if following else None
        if amount is None or not amount.text[-1].isdigit():
            return [also(*SIGNS[word])], at + 1
        end = amount.end + (words[amount.end : amount.end + 1] == SIGNS[word][:1])  # "$5 dollars"
        found = money(word, amount.text)
        if end + 1 < len(words) and words[end] in (_DASH, "to"):  # "$5-10" is "five to ten dollars"
            found[0] = _or_also(found[0], amount.text)
            if words[end] == _DASH and words[end + 1] not in CURRENCIES:
                words.insert(end + 1, _Pending(word))
        return found, end
    number = read_number(words, at)
    if number is None:
        return [word.word if isinstance(word, _Written) else str(word)], at + 1
    is_price_next = (
        number.end + 1 < len(words) and words[number.end] in CURRENCIES and _is_number(words[number.end + 1])
    )
    if not is_price_next and (price := named_money(words, number.text, number.end)):
        return price
    said, end = words[at : number.end], number.end
    previous, following = before[-1] if before else "", words[end] if end < len(words) else ""
    result = word.word if isinstance(word, _Written) and len(said) == 1 else spoken(number.text, said)
    is_in_a_string = _is_number(previous) or _is_number(following)
    if word in ZEROS and not _is_number(previous):  # "oh, two of them"
        is_in_a_string = is_in_a_string and end + 1 < len(words) and _is_number(words[end + 1])
    if len(said) == 1 and word in _KEPT_AS_WORDS and not is_in_a_string:
        result = Word.of(word, [str(word)], number.text)
    if (
        isinstance(result, Digits)
        and len(result) <= 2
        and result.isdigit()
        and _MONTHS & {previous, following}
    ):
        days = as_day(int(result))
        result = _or_also(result, *days, *(f"{day}of" for day in days if following in _MONTHS))
    if previous == "no" and isinstance(result, Digits):
        before[-1] = also("no", "number")
    return _with_tail([result], words, end)


def _with_tail(found: list[str], words: list[str], end: int) -> tuple[list[str], int]:
    """Add what a number makes of the words after it: zeros, or a unit."""
    while end < len(words) and words[end] in ZEROS and words[end + 1 : end + 2] != ["clock"]:
        found.append(spoken("0", [words[end]]))
        end += 1
    for position in (end, end + 2):  # "5 mg per kg"
        if (
            position < len(words)
            and words[position] in UNITS
            and (position == end or words[end + 1] == "per")
        ):
            names = UNITS[words[position]]
            words[position] = also(str(words[position]), *names, *(f"{name}s" for name in names))
    return found, end


def _readings(word: str) -> list[str]:
    return [*word.readings, *filter(None, [word.uncut])] if isinstance(word, Word) else [word]


def _or_also(word: str, *readings: str) -> Word:
    if isinstance(word, Word):
        return type(word).of(word, (*word.readings, *readings), word.uncut)
    return also(word, *readings)
