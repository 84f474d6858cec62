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
from misheard_ingest.scoring.text.english.context import (
    DASH,
    DEPENDENT_WORDS,
    Pending,
    PendingNumber,
    in_context,
)
from misheard_ingest.scoring.text.english.money import CURRENCIES
from misheard_ingest.scoring.text.english.vocabulary import FILLERS, SIGNS
from misheard_ingest.scoring.text.english.written_numbers import NUMBER, written
from misheard_ingest.scoring.text.folds import plain
from misheard_ingest.scoring.text.markup import speech_of
from misheard_ingest.scoring.text.memo import Memo
from misheard_ingest.scoring.words import also

_ACCENT = regex.compile(r"(?<=\p{Latin})\p{Mn}+")
_LETTERS = str.maketrans({"œ": "oe", "æ": "ae", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "ı": "i"})
_LOOSE_ENDING = re.compile(r" (?<=\w )(?=n['’]t\b|['’](?:s|t|d|m|ll|re|ve)\b(?!['’]))", re.IGNORECASE)
_FILLER_IN_CAPITALS = re.compile(r"(?<![\w%<[])(?:AH|EH|ERM?|HM|UM)\b")
_IN_CAPITALS, _SMALL = re.compile(r"\b[A-Z]{2,}"), re.compile("[a-z]+")
_PLAIN_NUMBER = re.compile(r"\d+(?:\.\d+)?|\d{1,3}(?:,\d{3})+")
_HYPHENATED = re.compile(r"[a-z]{3,}(?:-[a-z]+)+")
_PIECE = regex.compile(
    rf"""(?P<minus>(?<![\w%.,)-])-(?=[{CURRENCIES}]?\.?\d))
    | (?P<range>(?<=^[{CURRENCIES}]?[\d.,:]{{1,20}}(?:%|[ap]m)?)
      [-–:](?=[{CURRENCIES}]?[\d.,:]{{1,20}}[^\d-]{{0,20}}$)|^[-–]$)
    | (?P<number>{NUMBER})
    | (?P<scale>(?<=\d)(?:k|bn)\b|(?<=[{CURRENCIES}][\d.,]{{1,20}})(?:m|mm|mn|b)\b)
    | (?P<sign>[{"".join(SIGNS.keys() - set("<>"))}]|^[<>](?=\d|$)|\#(?=\d)|(?<=^[a-g])\#
      |(?<=\d)\*(?=\d))
    | (?P<currency>\p{{Sc}})
    | (?P<power>(?<![a-z])(?:[ckm]?m|ft)\^[23]|\^-?\d+)
    | (?P<prefix>^a(?=-\w))
    | (?P<temperature>(?<=°)[cf]\b)
    | (?P<dot>(?<=\w\w)\.(?=(?:com|org|net|edu|gov|io|ai|co|uk)\b)
      |(?<=\bwww|@\w{{1,40}})\.(?=\w)|\.(?=[\w.]{{1,40}}@))
    | (?P<country>^(?:us|u\.s\.)(?=\$))
    | (?P<per>(?<=\d|(?:\d|\b)(?:(?:[mk]|mc)?[gml]|mmol|meq|units|beats|breaths))
      /(?=(?:[dm]?l|kg|h|hr|hour|s|min|minute|day|week|month|year)\b))
    | (?P<word>(?:uh-uh|mm-mm)\b
      |[\p{{L}}\p{{Co}}][\p{{L}}\p{{M}}\p{{Co}}]*+(?:'\p{{L}}[\p{{L}}\p{{M}}]*+)*+)""",
    regex.VERBOSE,
)
_SCALE_LETTERS = {
    "k": "thousand",
    "m": "million",
    "mm": "million",
    "mn": "million",
    "b": "billion",
    "bn": "billion",
}


class English:
    """Call it on a text to get its words."""

    def __init__(self) -> None:
        self._chunks = Memo(lambda chunk: tuple(filter(None, _chunk(chunk))))

    def __call__(self, text: str, reference: str = "") -> list[str]:
        """A hypothesis's `reference` only tells whether its "um" or "er" is a name."""
        text = speech_of(text)
        if "'" in text or "’" in text:
            text = _LOOSE_ENDING.sub("", text)
        words = list(chain.from_iterable(map(self._chunks.__getitem__, text.split())))
        if FILLERS.isdisjoint(words):
            return in_context(words)
        names = _names(reference)
        if own := _names(text):
            names |= own.difference(re.findall(r"\w+", reference.lower()))
        return in_context([str(word) if word in names else word for word in words] if names else words)


def _names(text: str) -> set[str]:
    """Among small letters, ER and UM are read as initials."""
    found = _FILLER_IN_CAPITALS.findall(text)
    if found and len(_IN_CAPITALS.findall(text := speech_of(text))) - len(found) < len(_SMALL.findall(text)):
        return set(map(str.lower, found))
    return set()


def _chunk(chunk: str) -> list[str]:
    word = chunk.strip(',.?!";:()').removesuffix("=").lower()  # "and= and" marks a restart
    if word.isascii():  # the commonest chunks need no search
        if word.removesuffix("'s").isalpha():
            return _word(word)
        if chunk[0].isdigit() and _PLAIN_NUMBER.fullmatch(word):
            return _piece("number", word)
        if _HYPHENATED.fullmatch(word):
            return [each for part in word.split("-") for each in _word(part)]
    chunk = plain(chunk).casefold()
    if not chunk.isascii():
        chunk = _ACCENT.sub("", unicodedata.normalize("NFD", chunk)).translate(_LETTERS)
        chunk = unicodedata.normalize("NFC", chunk)
    if short := vocabulary.clipped(chunk.strip(".,?!()")):
        return [short]
    return [word for piece in _PIECE.finditer(chunk) for word in _piece(str(piece.lastgroup), piece[0])]


def _piece(kind: str, text: str) -> list[str]:
    match kind:
        case "number":
            return [PendingNumber.of(word) for word in written(text)]
        case "minus":
            return [also("minus", "negative")]
        case "range":
            return [Pending(DASH)]
        case "scale":
            return [Pending(_SCALE_LETTERS[text])]
        case "sign" if text == "#":
            return [also("number", "hash", "sharp")]
        case "sign" if text == "*":
            return [also(*SIGNS["×"])]
        case "sign":
            return [Pending(text) if text in CURRENCIES else also(*SIGNS[text])]
        case "temperature":
            return [also("celsius", "c", "centigrade") if text == "c" else also("fahrenheit", "f")]
        case "country":
            return []
        case "power":
            return [vocabulary.power(text)]
        case "prefix" | "currency":
            return [also(text)]
        case "per":
            return [also("per", "a", "an", "slash")]
        case "dot":
            return [kind]
    return [word for part in split_unspaced(text.replace("-", "")).split() for word in _word(part)]


def _word(word: str) -> list[str]:
    return [Pending(word)] if word in DEPENDENT_WORDS else vocabulary.words_of(word)
