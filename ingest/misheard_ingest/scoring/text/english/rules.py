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
from misheard_ingest.scoring.text.english.vocabulary import SIGNS
from misheard_ingest.scoring.text.english.written_numbers import NUMBER, written
from misheard_ingest.scoring.text.folds import plain
from misheard_ingest.scoring.text.markup import speech_of
from misheard_ingest.scoring.text.memo import Memo
from misheard_ingest.scoring.words import also

_ACCENT = regex.compile(r"(?<=\p{Latin})\p{Mn}+")
_LETTERS = str.maketrans({"œ": "oe", "æ": "ae", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "ı": "i"})
_LOOSE_ENDING = re.compile(r" (?<=\w )(?=n['’]t\b|['’](?:s|t|d|m|ll|re|ve)\b(?!['’]))", re.IGNORECASE)
_PIECE = regex.compile(
    rf"""(?P<minus>(?<![\w%.,)-])-(?=[{CURRENCIES}]?\.?\d))
    | (?P<range>(?<=^[{CURRENCIES}]?[\d.,:]{{1,20}}(?:%|[ap]m)?)
      [-–:](?=[{CURRENCIES}]?[\d.,:]{{1,20}}[^\d-]{{0,20}}$)|^[-–]$)
    | (?P<number>{NUMBER})
    | (?P<scale>(?<=\d)(?:k|bn)\b|(?<=[{CURRENCIES}][\d.,]{{1,20}})(?:m|mm|mn|b)\b)
    | (?P<sign>[{"".join(SIGNS.keys() - set("<>"))}]|^[<>](?=\d|$)|\#(?=\d)|(?<=^[a-g])\#)
    | (?P<temperature>(?<=°)[cf]\b)
    | (?P<dot>(?<=\w\w)\.(?=(?:com|org|net|edu|gov|io|ai|co|uk)\b)
      |(?<=\bwww|@\w{{1,40}})\.(?=\w)|\.(?=[\w.]{{1,40}}@))
    | (?P<country>^(?:us|u\.s\.)(?=\$))
    | (?P<per>(?<=(?:\d|\b)(?:[mk]|mc)?[gml]|mmol|meq)/(?=(?:[dm]?l|kg|h|hr|s|min|day)\b))
    | (?P<word>uh-uh\b|[\p{{L}}\p{{Co}}][\p{{L}}\p{{M}}\p{{Co}}]*+(?:'\p{{L}}[\p{{L}}\p{{M}}]*+)*+)""",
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

    def __call__(self, text: str) -> list[str]:
        text = speech_of(text)
        if "'" in text or "’" in text:
            text = _LOOSE_ENDING.sub("", text)
        words = list(chain.from_iterable(map(self._chunks.__getitem__, text.split())))
        return in_context(words)


def _chunk(chunk: str) -> list[str]:
    word = chunk.strip(',.?!"').removesuffix("=").lower()  # "and= and" marks a restart
    if word.isascii() and word.removesuffix("'s").isalpha():
        return _word(word)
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
        case "sign":
            return [Pending(text) if text in CURRENCIES else also(*SIGNS[text])]
        case "temperature":
            return [also("celsius", "c", "centigrade") if text == "c" else also("fahrenheit", "f")]
        case "country":
            return []
        case "dot" | "per":
            return [kind]
    return [word for part in split_unspaced(text.replace("-", "")).split() for word in _word(part)]


def _word(word: str) -> list[str]:
    return [Pending(word)] if word in DEPENDENT_WORDS else vocabulary.words_of(word)
