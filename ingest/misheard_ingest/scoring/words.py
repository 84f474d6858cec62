"""Words that can be read aloud in more than one way."""

from collections.abc import Callable, Iterable
from typing import Self

type Normalizer = Callable[[str], list[str]]

_ONES = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
ROMAN = {"x" * (value // 10) + _ONES[value % 10]: value for value in range(1, 40)}


class Word(str):
    """A normalised word and its readings. It compares as its text; a plain `str` reads only as itself.

    A reading is written without spaces, and the other transcript may cut it anywhere: `1912` is "19" + "12".
    Where it does have a space, a word of the other transcript must end: $5.99 is "5 99", but not "599".
    `uncut` is a reading that must be met whole: "fifteen" is 15, but not "1" + "5".
    """

    readings: tuple[str, ...] = ()
    uncut: str | None = None

    @classmethod
    def of(cls, text: str, readings: Iterable[str], uncut: str | None = None) -> Self:
        word = cls(text)
        word.readings, word.uncut = tuple(dict.fromkeys(filter(None, readings))), uncut
        return word


class Digits(Word):
    """A number that was written in digits, so how it was said is not known."""

    def digits(self) -> list[str]:
        """A word for each digit, as it may have been said."""
        is_number = len(self) > 1 and self.replace(".", "", 1).isdigit()
        return [Digits.of(digit, [digit]) for digit in self] if is_number else []


def also(text: str, *readings: str) -> Word:
    """A word that reads as itself, or in these other ways."""
    return Word.of(text, (text, *readings))


def readings_of(word: str) -> tuple[str, ...]:
    if not isinstance(word, Word):
        return (word,)
    return (*word.readings, word.uncut) if word.uncut else word.readings


def is_range(first: str, second: str) -> bool:
    """Whether a dash between these numbers is heard: 1-2 is not 12, but 555-0123 is 5550123."""
    is_short = len(first) <= 2 and len(second) <= 2
    return first.isdigit() and second[:1] != "0" and (is_short or first[-1] == second[-1:] == "0")


def word_list(text: str) -> list[str]:
    return text.split()


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def word_table(text: str) -> dict[str, list[str]]:
    """Entries such as `kg kilogram kilograms`, with commas between: the first word is the key."""
    return {key: rest for key, *rest in map(str.split, text.split(","))}
