"""The normaliser for any language: case, punctuation and unheard variants go; words, signs and units stay."""

import re
from itertools import chain

import regex

from misheard_ingest.scoring.languages.scripts import UNSPACED
from misheard_ingest.scoring.text.folds import folded
from misheard_ingest.scoring.text.markup import speech_of
from misheard_ingest.scoring.text.memo import Memo
from misheard_ingest.scoring.text.numerals import (
    ABBREVIATIONS,
    CURRENCIES,
    JOINTS,
    UNITS,
    fraction,
    named,
    numeral,
)
from misheard_ingest.scoring.words import ROMAN, Digits, Word, also, is_range, word_set

_LETTER = rf"[[\p{{L}}\p{{Co}}\p{{Nl}}\p{{No}}]--{UNSPACED}]"
_PIECE = regex.compile(
    rf"""(?P<fraction>(?<![\d/])\d{{1,3}}/\d{{1,3}}(?![\d/]))
    | (?P<range>(?<![\d.,-])\d{{1,4}}[-–~]\d{{1,4}}(?![\d-]|[.,]\d))
    | (?P<number>(?:(?<![\d%°\-[\p{{L}}--{UNSPACED}]])-)?\d++(?:[.,']\d++)*+)
      (?P<ending>(?:\.?er|re|ère|ème|eme|e|ste|de|\.?[oa]|-[а-я]{{1,3}})(?!\p{{L}}))?(?P<stop>\.)?
    | (?P<sign>°c\b|n°|km/h\b|k?m\^[23]|\^-?\d+|[%‰°+=×÷±≤≥≠√&@§\p{{Sc}}]|^[<>](?=\d|$))
    | (?P<word>(?={UNSPACED})(?=[\p{{L}}\p{{N}}])\X
      | {_LETTER}(?:[{_LETTER}\p{{M}}]++|['·](?={_LETTER}))*+)  # l'eau, col·legi""",
    regex.V1 | regex.VERBOSE,
)
_DIGIT = re.compile(r"\d")
_SPACED_THOUSANDS = re.compile(
    r"(?<![\d.,])(?<!\d\s)[1-9]\d{0,2}(?:[ \xa0\u202f\u2009]\d{3}){1,4}(?!\d|\s\d)"
)
_SIGN_FIRST = regex.compile(r"(?<!\d\s?)(?:\bR|\bUS)?(\p{Sc}) ?(\d++(?:[.,]\d++)*+)")
_LOOSE_ELISION = re.compile(r"\b((?:[cdjlmnst]|\w{0,6}qu|un|\w{0,3}ll)['’]) (?=\w)", re.IGNORECASE)
_DOTTED = re.compile(r"\b([zdт])\. ?([bhед])\.", re.IGNORECASE)  # z. B., d. h.
_PRICE = re.compile(r"(?<![\d.,])(\d[\d.]{0,15})[,.](\d\d)\s?([€$£]|euros?\b)", re.IGNORECASE)
_TIME = re.compile(
    r"(?<![\d:])([012]?\d)(?::|\.(?=\d\d ?u[hu]r\b))([0-5]\d)(?![\d:])(?: ?(uhr|uur)\b)?", re.IGNORECASE
)
_MINUTES_MARK = "\x1a"  # before the minutes of a time, which have readings of their own
_HOURS = {"fr": "h", "zh": "点", "ja": "時", "ko": "시"}
_MINUTES = {"zh": "分", "ja": "分", "ko": "분"}
_TYPED_ACCENT = re.compile(r"(^[eE]|(?<=\w\w)[aeiou])['’](?!\w)")  # e' for è
_ROMAN_NUMERAL = re.compile(r"\b([IVX]{2,7})(e|ème)?\b")
_REPEATED = regex.compile(r"(\p{Han})々")
_HESITATION = re.compile("[嗯呃]|えー+っ?と?|あのー+")
_TYPED_AS: dict[str, dict[int, str]] = {
    "de": str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"}),
    "tr": str.maketrans({"â": "a", "î": "i", "û": "u"}),
    "ja": {code: chr(code - 0x60) for code in range(ord("ァ"), ord("ヶ") + 1)},
}
_UNACCENTED = str.maketrans("άέήίόύώΐΰ", "αεηιουωϊϋ")
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(?:(?:,\d\d)*(?P<mark>[.,'])\d{3})(?:(?P=mark)\d{3})*(?!\d)")
_DECIMAL_POINT = word_set("en zh yue ja ko th he hi bn ta te ml kn mr gu pa ur ar fa ms fil sw my")
FILLERS = {
    "de": word_set("äh ähm öh öhm hm hmm"),
    "fr": word_set("euh heu hum hmm"),
    "es": word_set("eh em ehm mmm"),
    "it": word_set("ehm mmm"),
    "nl": word_set("eh ehm uh uhm"),
    "ru": word_set("э ээ эээ эм хм"),
}


class Basic:
    """Call it on a text in its language to get the words."""

    def __init__(self, language: str) -> None:
        self._language = language
        self._chunks = Memo(self._chunk)

    def __call__(self, text: str) -> list[str]:
        text = speech_of(text)
        if self._language in ("fr", "it", "ca"):
            text = _LOOSE_ELISION.sub(r"\1", text)
        elif self._language in ("de", "ru"):
            text = _DOTTED.sub(r"\1\2", text)
        elif self._language in ("zh", "ja"):
            text = _REPEATED.sub(r"\1\1", _HESITATION.sub(" ", text))
        if not _DIGIT.search(text):
            return list(chain.from_iterable(map(self._chunks.__getitem__, text.split())))
        if self._language not in _DECIMAL_POINT:
            text = _SPACED_THOUSANDS.sub(lambda number: "".join(number[0].split()), text)
        text = _SIGN_FIRST.sub(r"\2 \1", text)
        if self._language not in _DECIMAL_POINT:
            text = _PRICE.sub(lambda price: f"{price[1]} {price[3]} {price[2].lstrip('0')}", text)
        if self._language != "en":
            text = _TIME.sub(self._time, text)
        words = list(chain.from_iterable(map(self._chunks.__getitem__, text.split())))
        for at in range(1, len(words)):
            if words[at] in UNITS and words[at - 1][-1].isdigit():
                words[at] = named(str(words[at]), self._language)
        return words

    def _time(self, time: re.Match[str]) -> str:
        """In the order in which it is said: 10:30 Uhr is "10 Uhr 30"."""
        hours = time[3] or _HOURS.get(self._language, "")
        return f"{int(time[1])} {hours} {'' if time[2] == '00' else _MINUTES_MARK + time[2]} "

    def _word(self, text: str) -> str:
        other = text.replace("'", "").translate(_TYPED_AS.get(self._language, {}))
        if self._language == "fr" and text[0] == "é":  # capitals often go without their accent
            return also(text, other, f"e{other[1:]}")
        if self._language == "hi":  # गये is गए
            other = other.replace("ये", "ए").replace("यी", "ई")
        if self._language == "el" and text != (capitals := text.translate(_UNACCENTED)):
            return also(text, other, f"{capitals} ")  # the space keeps it from another accented word
        return text if other == text else also(text, other)

    def _chunk(self, chunk: str) -> list[str]:
        words: list[str] = []
        if chunk[0] == _MINUTES_MARK and chunk[1:].isdecimal():
            return [
                self._joined(chunk[1:], JOINTS.get(self._language, [])[1:], _MINUTES.get(self._language, ""))
            ]
        roman = _ROMAN_NUMERAL.fullmatch(chunk.strip(".,;:?!"))
        if roman and (value := ROMAN.get(roman[1].lower())) and self._language != "en":
            return [also(roman[0].lower(), *numeral(str(value), self._language, is_ordinal=True).readings)]
        if self._language == "it":
            chunk = _TYPED_ACCENT.sub(lambda vowel: vowel[1] + "\u0300", chunk)
        for piece in _PIECE.finditer(folded(chunk, self._language)):
            text = piece[0]
            if piece["fraction"]:
                words.append(fraction(text, self._language))
            elif piece["range"]:
                words += self._range(*re.split(r"\D", text))
            elif piece["number"]:
                words += self._numbers(piece["number"], piece["ending"] or "", bool(piece["stop"]))
            elif (
                (text in UNITS and piece["sign"])
                or text in CURRENCIES
                or text in ABBREVIATIONS.get(self._language, ())
            ):
                words.append(named(text, self._language))
            elif text not in FILLERS.get(self._language, ()):
                words.append(self._word(text))
        return words

    def _range(self, first: str, second: str) -> list[str]:
        readings = numeral(first, self._language).readings
        start = Digits.of(first, (text + " " * is_range(first, second) for text in readings))
        return [start, self._joined(second, JOINTS.get(self._language, [])[:1])]

    def _joined(self, number: str, joints: list[str], ending: str = "") -> Word:
        """A number that may be said with a word before or after it."""
        readings = numeral(number, self._language).readings
        return Word.of(
            number,
            (joint + text + end for joint in ("", *joints) for text in readings for end in ("", ending)),
        )

    def _numbers(self, text: str, ending: str, has_stop: bool) -> list[str]:
        """Without the marks between thousands, and with a point before decimals."""
        decimal_mark = "." if self._language in _DECIMAL_POINT else ","
        grouped = _THOUSANDS.match(text)
        if grouped and (
            grouped["mark"] != decimal_mark or grouped[0].count(decimal_mark) > 1 or grouped[0] != text
        ):
            text = re.sub("[.,']", "", grouped[0]) + text[grouped.end() :]
        parts = re.split("[.,']", text)
        if len(parts) > 2:  # a date, or a list
            return [numeral(part, self._language, is_ordinal=True) for part in parts]
        ending = "" if ending.startswith("-") else ending.lstrip(".")
        is_ordinal = has_stop or bool(ending)
        return [numeral(".".join(parts) + ending, self._language, is_ordinal=is_ordinal)]
