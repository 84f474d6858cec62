"""The normaliser for any language: case, punctuation and unheard variants go; words, signs and units stay."""

import re
from itertools import chain

import regex

from misheard_ingest.scoring.languages.scripts import UNSPACED
from misheard_ingest.scoring.text.folds import folded
from misheard_ingest.scoring.text.markup import speech_of
from misheard_ingest.scoring.text.memo import Memo
from misheard_ingest.scoring.text.numerals import ABBREVIATIONS, CURRENCIES, UNITS, Numeral, named, numeral
from misheard_ingest.scoring.words import also, word_set

_LETTER = rf"[[\p{{L}}\p{{Co}}\p{{Nl}}\p{{No}}]--{UNSPACED}]"
_PIECE = regex.compile(
    rf"""(?P<number>(?:(?<![\d%°\-[\p{{L}}--{UNSPACED}]])-)?\d++(?:[.,']\d++)*+)
      (?P<ending>(?:er|re|ère|ème|eme|e|ste|de|\.?[oa]|-[а-я]{{1,3}})(?!\p{{L}}))?(?P<stop>\.)?
    | (?P<sign>[%‰°+=×÷±&@§\p{{Sc}}])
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
_DOTTED = re.compile(r"\b(z|d)\. ?(b|h)\.", re.IGNORECASE)  # z. B., d. h.
_PRICE = re.compile(r"(?<![\d.,])(\d[\d.]{0,15})[,.](\d\d)\s?([€$£]|euros?\b)", re.IGNORECASE)
_TIME = re.compile(r"(?<![\d:])([012]?\d):([0-5]\d)(?![\d:])(?: ?(uhr|uur)\b)?", re.IGNORECASE)
_HOURS = {"fr": "h", "zh": "点", "ja": "時", "ko": "시"}
_TYPED_AS = {
    "de": str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"}),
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
        elif self._language == "de":
            text = _DOTTED.sub(r"\1\2", text)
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
            if words[at] in UNITS and isinstance(words[at - 1], Numeral):
                words[at] = named(str(words[at]), self._language)
        return words

    def _time(self, time: re.Match[str]) -> str:
        """In the order in which it is said: 10:30 Uhr is "10 Uhr 30"."""
        hours = time[3] or _HOURS.get(self._language, "")
        return f"{int(time[1])} {hours} {'' if time[2] == '00' else time[2]} "

    def _word(self, text: str) -> str:
        other = text.replace("'", "").translate(_TYPED_AS.get(self._language, {}))
        if self._language == "fr" and text[0] == "é":  # capitals often go without their accent
            return also(text, other, f"e{other[1:]}")
        if self._language == "el" and text != (capitals := text.translate(_UNACCENTED)):
            return also(text, other, f"{capitals} ")  # the space keeps it from another accented word
        return text if other == text else also(text, other)

    def _chunk(self, chunk: str) -> list[str]:
        words: list[str] = []
        for piece in _PIECE.finditer(folded(chunk, self._language)):
            text = piece[0]
            if piece["number"]:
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
