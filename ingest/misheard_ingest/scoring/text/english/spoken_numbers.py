"""Reads number words: "two hundred and five", "twenty first", "three point five million"."""

import functools
from decimal import Decimal
from typing import NamedTuple

from misheard_ingest.scoring.text.english.written_numbers import ordinal
from misheard_ingest.scoring.words import Word, word_list

_CARDINALS = word_list("""
    zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety
""")
_SMALL = dict(zip(_CARDINALS, [*range(20), *range(20, 100, 10)], strict=True))
SCALES = {
    "hundred": 100,
    "thousand": 10**3,
    "lakh": 10**5,
    "million": 10**6,
    "crore": 10**7,
    "billion": 10**9,
    "trillion": 10**12,
}
_IRREGULAR = {
    "one": "first",
    "two": "second",
    "three": "third",
    "five": "fifth",
    "eight": "eighth",
    "nine": "ninth",
    "twelve": "twelfth",
}
_VALUES = _SMALL | SCALES
_ORDINALS = {_IRREGULAR.get(name, name.replace("ty", "tie") + "th"): value for name, value in _VALUES.items()}
_DECADES = {name[:-1] + "ies": value for name, value in _SMALL.items() if value >= 20}
_FRACTIONS = {f"{name}s": value for name, value in _ORDINALS.items() if 2 < value <= 100}
_MAX_DIGITS = 15

ZEROS = frozenset({"oh", "o", "nought", "naught"})
DIGITS = {name: value for name, value in _SMALL.items() if value < 10}
NUMBER_WORDS = frozenset({*_VALUES, *_ORDINALS, *_DECADES, *_FRACTIONS})


class Number(NamedTuple):
    """A number that ends before `words[end]`, in digits."""

    text: str
    end: int


@functools.lru_cache(maxsize=20_000)
def spoken(number: str, *words: str) -> Word:
    readings = ["".join(words)]
    if "." in number:
        readings.append(number.replace(".", "point").removeprefix("0" if words[0] == "point" else ""))
    if len(number) > 3 and number.isdigit():  # "10 000" and "10 k"
        readings += [
            f"{int(number):,}".replace(",", " "),
            *([f"{number[:-3]}k"] if number[-3:] == "000" else []),
        ]
    if words[0] == "a":
        readings.append(f"a{number}")  # "a 1,000"
    if words[-1] == "half":
        readings.append(number.replace(".5", "andahalf"))
    if len(words) == 2 and words[0] in _SMALL and not number.endswith("0"):
        # The transcript that writes "twenty five" may mean "20, 5", and "twenty second" "20 second".
        readings.append(f"{_SMALL[words[0]]} {DIGITS.get(words[1], words[1])}")
    return Word.of(number, readings, number)


def read_number(words: list[str], start: int) -> Number | None:
    """The longest number that begins at `start`, in words or in digits followed by "million"."""
    word = words[start]
    if word in _DECADES:
        return Number(f"{_DECADES[word]}s", start + 1)
    if word in _FRACTIONS:
        return Number(f"{ordinal(_FRACTIONS[word])}s", start + 1)
    if word[0].isdigit():
        is_amount = word.replace(".", "", 1).isdigit() and len(word) <= _MAX_DIGITS
        return _with_fraction(words, Number(word, start + 1)) if is_amount else Number(word, start + 1)
    if word == "point":
        number = _with_fraction(words, Number("0", start))
        return number if number.end > start else None
    if word in ZEROS:
        return _with_fraction(words, Number("0", start + 1))
    whole = _whole(words, start)
    return _with_fraction(words, whole) if whole and whole.text.isdigit() else whole


def word_at(words: list[str], position: int) -> str:
    return words[position] if position < len(words) else ""


def _whole(words: list[str], start: int) -> Number | None:
    total = group = 0  # `group` is what the next "thousand" or "million" would multiply
    last_scale, room = 10**15, 100  # the next word must be less than `room`
    best = before_group = None
    at = start
    if words[at] == "a" and word_at(words, at + 1) in SCALES:
        at += 1
    first = at
    while True:
        word = word_at(words, at)
        if word == "and" and best and words[at - 1] in SCALES and word_at(words, at + 1) not in SCALES:
            at += 1
            continue
        value = _VALUES.get(word, _ORDINALS.get(word))
        if value is None:
            return best
        if value < 100:
            is_in_digit_string = (
                value < 10 and at > first and words[at - 1] == "hundred" and word_at(words, at + 1) in DIGITS
            )
            if value >= room or (best and not value) or is_in_digit_string:
                return best
            group, room = group + value, 10 if value >= 20 else 0
        elif at > first and not group:
            return best
        elif value >= last_scale or (value == 100 and group >= 100):
            return before_group  # "two thousand three thousand"
        elif value == 100:
            group, room = (group or 1) * 100, 100
        else:
            total, group, last_scale, room = total + (group or 1) * value, 0, value, 100
        at += 1
        if word in _ORDINALS:
            return Number(ordinal(total + group), at)
        best = Number(str(total + group), at)
        if value >= 100:
            before_group = best


def _with_fraction(words: list[str], whole: Number) -> Number:
    """Take in "point two five" or "and a half", and then "million"."""
    text, at = whole
    if "." not in text and word_at(words, at) == "point":
        part, end = _decimal_places(words, at + 1)
        if part:
            text, at = f"{text}.{part}", end
    elif "." not in text and words[at : at + 3] == ["and", "a", "half"] and words[at - 1] not in SCALES:
        text, at = f"{text}.5", at + 3
    if "." in text or words[whole.end - 1][0].isdigit():
        last = 1
        while SCALES.get(word_at(words, at), 0) > last:
            last = SCALES[words[at]]
            text, at = f"{(Decimal(text) * last).normalize():f}", at + 1
    return Number(text, at)


def _decimal_places(words: list[str], at: int) -> tuple[str, int]:
    if _SMALL.get(word_at(words, at), 0) >= 10:  # "point twenty five"
        pair = _SMALL[words[at]] >= 20 and DIGITS.get(word_at(words, at + 1), 0)
        return str(_SMALL[words[at]] + pair), at + 1 + bool(pair)
    part = ""
    while (word := word_at(words, at)) in DIGITS or word in ZEROS:
        part, at = part + str(DIGITS.get(word, 0)), at + 1
    return part, at
