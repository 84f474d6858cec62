"""Settles the English words that depend on their neighbours: numbers, units, fillers and loose endings."""

import re
from collections.abc import Iterator
from itertools import compress, count
from typing import Self

from misheard_ingest.scoring.text.english import vocabulary
from misheard_ingest.scoring.text.english.money import CODES, CURRENCIES, money, named_money
from misheard_ingest.scoring.text.english.spoken_numbers import (
    DIGITS,
    NUMBER_WORDS,
    SCALES,
    ZEROS,
    Number,
    read_number,
    spoken,
    word_at,
)
from misheard_ingest.scoring.text.english.vocabulary import FILLERS, NUMBERED, NUMERALS, SIGNS, UNITS
from misheard_ingest.scoring.text.english.written_numbers import MONTHS, as_day
from misheard_ingest.scoring.words import Digits, Word, also, is_range, readings_of, word_set

DASH = "-"

_CURRENCY_SIGNS = frozenset(CURRENCIES)
_REPEATS = {"double": 2, "triple": 3, "treble": 3}
_ENDINGS = word_set("t s m d ll re ve")
_UNSAID = frozenset({*FILLERS, *_REPEATS, *_ENDINGS})
DEPENDENT_WORDS = NUMBER_WORDS | _UNSAID | NUMBERED
_MONTHS = frozenset({*MONTHS, *(month[:3] for month in MONTHS), "sept"})
_DAY = re.compile(r"(\d\d?)(?:st|nd|rd|th)?")
# On their own these are seldom counts, and read better as words.
_KEPT_AS_WORDS = word_set("one first second third oh o")
_UNIT_WORDS = {unit: also(unit, *names, *(f"{name}s" for name in names)) for unit, names in UNITS.items()}
_BEFORE_THE_NOUN_POINT = word_set("the that this some which")


class Pending(str):
    """A word whose neighbours decide what it becomes."""


class PendingNumber(str):
    """Digits whose neighbours are yet to be looked at. `alone` is what they are on their own."""

    alone: str

    @classmethod
    def of(cls, word: str) -> Self:
        pending = cls(word)
        pending.alone = word
        return pending


_UNSETTLED: frozenset[type] = frozenset({Pending, PendingNumber})


def in_context(words: list[str]) -> list[str]:
    if _UNSETTLED.isdisjoint(map(type, words)):
        return words
    if not _UNSAID.isdisjoint(words):
        words = _as_said(words)
    result: list[str] = []
    done = 0
    for at in _unsettled(words):
        while at >= done:
            start = _number_start(words, at, done)
            result += words[done:start]
            found, done = _settle(words, start, result)
            result += found
    return result + words[done:]


def _unsettled(words: list[str]) -> Iterator[int]:
    return compress(count(), map(_UNSETTLED.__contains__, map(type, words)))


def _as_said(words: list[str]) -> list[str]:
    """Without fillers, with "double five" as two words, and with "don t" as one."""
    result: list[str] = []
    done = 0
    # Only a pending word, or the one after it, can change.
    for at in sorted({at + step for at in _unsettled(words) for step in (0, 1)} - {len(words)}):
        result += words[done:at]
        word, done = words[at], at + 1
        before = result[-1] if result else ""
        if before in _REPEATS and (word in DIGITS or word in ZEROS or (len(word) == 1 and word.isalnum())):
            result[-1:] = [Pending(word) if word in ZEROS else word] * _REPEATS[before]
        elif type(word) is not Pending:
            result.append(word)
        elif word in _ENDINGS and vocabulary.is_contraction(before, word):
            result[-1:] = vocabulary.words_of(f"{before}'{word}")
        elif (
            word not in FILLERS
            or (word == "mm" and _is_number(before))
            or (word == "er" and before in ("the", "an"))
        ):
            result.append(word)
    return result + words[done:]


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
    word = words[at]
    if word == DASH:
        return _after_dash(words, at + 1, before)
    if word in _CURRENCY_SIGNS:
        return _price(words, at)
    if word in NUMBERED and word_at(words, at + 1) in NUMERALS:
        return [str(word), NUMERALS[words[at + 1]]], at + 2
    number = read_number(words, at)
    if number is None:
        return [str(word)], at + 1
    following = word_at(words, number.end)
    is_price_next = following in _CURRENCY_SIGNS and _is_number(word_at(words, number.end + 1))
    if not is_price_next and (price := named_money(words, number.text, number.end)):
        return price
    if before and before[-1] in CODES and number.text[-1].isdigit():
        return money(CODES[before.pop()], number.text), number.end
    result = _number(words, at, number, before[-1] if before else "")
    if before[-1:] == ["no"] and isinstance(result, Digits):
        before[-1] = also("no", "number")
    return _with_tail([result], words, number.end)


def _after_dash(words: list[str], at: int, before: list[str]) -> tuple[list[str], int]:
    """Between numbers a dash is read as "to", as "minus", or not at all."""
    following = word_at(words, at)
    if not (before and (_is_number(before[-1].lstrip(CURRENCIES)) or before[-1] == "percent")):
        return [], at
    if not (_is_number(following) or following in _CURRENCY_SIGNS):
        return [], at
    (first, *rest), end = _settle(words, at, [])
    if is_range(before[-1], first):
        before[-1] = Digits.of(before[-1], [f"{reading} " for reading in readings_of(before[-1])])
    readings = (joint + each for each in readings_of(first) for joint in ("to", "minus"))
    return [_or_also(first, *readings), *rest], end


def _price(words: list[str], at: int) -> tuple[list[str], int]:
    sign = words[at]
    amount = read_number(words, at + 1) if at + 1 < len(words) else None
    if amount is None or not amount.text[-1].isdigit():
        return [also(*SIGNS[sign])], at + 1
    end = amount.end + (word_at(words, amount.end) == SIGNS[sign][0])  # "$5 dollars"
    found = money(sign, amount.text)
    if word_at(words, end) in (DASH, "to"):  # "$5-10" is "five to ten dollars"
        found = [_or_also(found[0], amount.text), *found[1:]]
        if words[end] == DASH and _is_number(word_at(words, end + 1)):
            words.insert(end + 1, Pending(sign))
    return found, end


def _number(words: list[str], at: int, number: Number, previous: str) -> str:
    word, following = words[at], word_at(words, number.end)
    if number.end > at + 1:
        return spoken(number.text, *words[at : number.end])
    if isinstance(word, PendingNumber):
        day = _DAY.fullmatch(word)
        if not day or _MONTHS.isdisjoint((previous, following)):
            return word.alone
        days = as_day(int(day[1]))
        return _or_also(word.alone, *days, *(f"{each}of" for each in days if following in _MONTHS))
    # "Oh, two of them" opens no digit string, but "oh two six" does.
    opens_a_string = _is_number(following) and (word not in ZEROS or _is_number(word_at(words, at + 2)))
    if word in _KEPT_AS_WORDS and not (_is_number(previous) or opens_a_string):
        return Word.of(word, [str(word)], number.text)
    return spoken(number.text, word)


def _with_tail(found: list[str], words: list[str], end: int) -> tuple[list[str], int]:
    """Add what a number makes of the words after it: zeros, or a unit."""
    while end < len(words) and words[end] in ZEROS and words[end + 1 : end + 2] != ["clock"]:
        found.append(spoken("0", words[end]))
        end += 1
    for at in range(end, min(end + 5, len(words))):  # "5 mg per kg per h", "5 sq ft"
        if words[at] in UNITS:
            words[at] = _UNIT_WORDS[words[at]]
        if words[at] not in ("per", "sq") and word_at(words, at + 1) != "per":
            break
    return found, end


def _or_also(word: str, *readings: str) -> Word:
    if isinstance(word, Word):
        return type(word).of(word, (*word.readings, *readings), word.uncut)
    return also(word, *readings)
