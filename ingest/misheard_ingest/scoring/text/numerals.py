"""How numbers, signs and units are read aloud in languages other than English, from Unicode's CLDR."""

import functools
import re
from contextlib import suppress
from decimal import Decimal
from typing import TYPE_CHECKING

from misheard_ingest.scoring.text.folds import folded
from misheard_ingest.scoring.words import Digits, Word, word_list, word_table

if TYPE_CHECKING:
    from unicode_rbnf import RbnfEngine

_MAX_DIGITS = 15
_MYRIADS = {"zh": "万", "ja": "万", "ko": "만"}
_LAST_UNIT = re.compile("(?<=[万千百].)[千百十]$")
_REGIONS = {"fr": ("fr", "fr_BE", "fr_CH"), "pt": ("pt", "pt_PT"), "nb": ("no",), "sr": ("sr", "sr_Latn")}
# A date or a year is written as a bare number, and read as an ordinal.
_UNMARKED_ORDINALS = frozenset({"ru", "uk", "be", "pl", "bg"})
# Everyday forms that CLDR lacks: each reading may have the first text replaced by the second.
_VARIANTS = {
    language: [entry.split(">") for entry in entries.split()]
    for language, entries in {
        "de": "einhundert>hundert eintausend>tausend zwei>zwo kommafünf>einhalb einseinhalb>anderthalb",
        "fr": "vingts>vingt cents>cent virgulecinq>etdemi",
        "es": "coma>punto punto>coma comacinco>ymedio",
        "pt": "catorze>quatorze vírgulacinco>emeio",
        "it": "virgolacinque>emezzo",
        "nl": "honderden>honderd een>één",
        "tr": "virgülbeş>buçuk",
        "ru": "однатысяча>тысяча однойтысячи>тысячи 1.5>полтора 1.5>полторы",
        "vi": "nghìn>ngàn lẻ>linh tư>bốn",
        "hi": "एकसौ>सौ एकहजार>हजार",
        "fa": "یکهزار>هزار",
        "zh": "负>零下 一>幺 〇>零",
        "ar": "ون>ين ائه>ئه ثنان>ثنين",
        "ko": "영>공",
    }.items()
}
# What is said for the dash in 5-10, and may be said for the colon in 10:30.
JOINTS = word_table("""
    de bis, fr à, es a y, pt a e, it a e, nl tot, pl do, ru до, zh 到 至, ja から, ar الي, fa تا,
    hi से, vi đến, th ถึง, ko 에서
""")
_HALVES = word_table("""
    de einhalb halb, fr undemi demi, es unmedio medio, pt ummeio meio, it unmezzo mezzo, nl eenhalf half,
    zh 一半, ja 半分
""")
CURRENCIES = {"€": "EUR", "$": "USD", "£": "GBP", "¥": "JPY", "₹": "INR", "₽": "RUB", "₺": "TRY", "₩": "KRW"}
_CURRENCY_STEMS = tuple(word_list("dol дол pfund livre libra pond sterlin фунт руб lira yen دولار डॉलर"))
UNITS = {
    "%": "concentr-percent",
    "°": "angle-degree",
    "°c": "temperature-celsius",
    "km/h": "speed-kilometer-per-hour",
    "m^2": "area-square-meter",
    "km^2": "area-square-kilometer",
    "m^3": "volume-cubic-meter",
    "km": "length-kilometer",
    "m": "length-meter",
    "cm": "length-centimeter",
    "mm": "length-millimeter",
    "kg": "mass-kilogram",
    "g": "mass-gram",
    "mg": "mass-milligram",
    "l": "volume-liter",
    "ml": "volume-milliliter",
    "h": "duration-hour",
    "min": "duration-minute",
    "км": "length-kilometer",
    "см": "length-centimeter",
    "кг": "mass-kilogram",
}
ABBREVIATIONS = {
    language: word_table(entries)
    for language, entries in {
        "de": """dr doktor, prof professor, hr herr herrn, fr frau, nr nummer, str strasse, st sankt,
            ca circa zirka, usw undsoweiter, bzw beziehungsweise, zb zumbeispiel, dh dasheisst,
            mio million millionen, mrd milliarde milliarden, & und, + plus, ok okay,
            km/h kmh stundenkilometer""",
        "fr": """m monsieur, mme madame, mlle mademoiselle, dr docteur, pr professeur, st saint, ste sainte,
            etc etcetera, & et, + plus, n° numéro, no numéro, clef clé""",
        "es": """sr señor, sra señora, srta señorita, dr doctor, dra doctora, ud usted, uds ustedes,
            etc etcétera, & y, + más""",
        "pt": "$ real reais, sr senhor, sra senhora, dr doutor, dra doutora, prof professor, & e, + mais",
        "it": "sig signor signore, dott dottor dottore, prof professor professore, ecc eccetera, & e, + più",
        "nl": "dhr deheer, mevr mevrouw, dr dokter doctor, bijv bijvoorbeeld, enz enzovoort, & en, + plus",
        "tr": "dr doktor, prof profesör, tl lira",
        "pl": "dr doktor, prof profesor, np naprzykład, ul ulica ulicy, zł złoty złote złotych",
        "ru": """г год года году, ул улица улице, руб рубль рубля рублей, тыс тысяча тысячи тысяч, + плюс,
            no номер, те тоесть, тд такдалее""",
        "hi": "₹ रुपये रुपए रुपया",
        "vi": "% phầntrăm",
        "zh": "¥ 元 块, $ 美元",
        "ja": "¥ 円, $ ドル",
        "ko": "% 퍼센트 프로, $ 달러, ₩ 원",
        "ar": "% بالمئه بالمائه فيالمئه فيالمائه",
    }.items()
}


class Numeral(Digits):
    """A number in digits. It is spelled out only if it comes to be compared with other words."""

    language: str
    is_ordinal: bool

    @functools.cached_property
    def readings(self) -> tuple[str, ...]:  # type: ignore[override]
        return _readings(str(self), self.language, self.is_ordinal)

    def digits(self) -> list[str]:
        return [numeral(digit, self.language) if digit != "." else str(digit) for digit in super().digits()]


def numeral(text: str, language: str, *, is_ordinal: bool = False) -> Numeral:
    word = Numeral(text)
    word.language, word.is_ordinal = language, is_ordinal
    return word


def fraction(text: str, language: str) -> Word:
    """Such as 2/3, which is "two thirds" or "two three", but not 23."""
    top, bottom = (_readings(part, language, True)[1:] for part in text.split("/"))
    joint = {"zh": "分之", "ja": "分の", "ko": "분의"}.get(language)
    readings = [f"{b}{joint}{a}" if joint else f"{a} {b}" for a in top[:4] for b in bottom[:8]]
    return Word.of(text, [text.replace("/", " "), *readings, *_HALVES.get(language, []) * (text == "1/2")])


@functools.cache
def named(sign: str, language: str) -> Word:
    """A sign, unit or abbreviation, which reads as its names."""
    from babel import UnknownLocaleError
    from babel.numbers import get_currency_name
    from babel.units import format_unit

    names = [*ABBREVIATIONS.get(language, {}).get(sign, []), sign.replace("^", "")]
    if sign == "°c":
        names += named("°", language).readings
    with suppress(UnknownLocaleError, ValueError):
        for count in (1, 2, 5):  # enough for each plural form
            if sign in UNITS:
                names.append(format_unit(count, UNITS[sign], "long", locale=language))
            elif sign in CURRENCIES:  # "US-Dollar" is mostly just "Dollar"
                name = get_currency_name(CURRENCIES[sign], count, language)
                names += [name, *(part for part in name.replace("-", " ").split() if _is_noun(part, name))]
    return Word.of(sign, [sign, *filter(None, (_letters(name, language) for name in names))])


def _is_noun(part: str, currency_name: str) -> bool:
    """Of the words in a currency's name, the one that is not its country."""
    return part.lower().replace("ó", "o").startswith(_CURRENCY_STEMS) or part == currency_name


@functools.lru_cache(maxsize=20_000)
def _readings(text: str, language: str, is_ordinal: bool) -> tuple[str, ...]:
    number = text.rstrip("abcdefghijklmnopqrstuvwxyzè")
    found = [text]
    if len(number) > _MAX_DIGITS or number.count(".") > 1:
        return (text,)
    if number == text and not (number.startswith("0") and number.isdigit() and len(number) > 2):
        found += _spelled(number, language, "CARDINAL")
    if number.isdigit():
        if len(number) == 4:
            found += _spelled(number, language, "YEAR")
        if is_ordinal or language in _UNMARKED_ORDINALS:
            found += _spelled(number, language, "ORDINAL")
        if len(number) > 1:  # digit by digit
            singles = [_spelled(digit, language, "CARDINAL")[:1] for digit in number]
            found.append("".join(name for names in singles for name in names))
    if language in _MYRIADS and number.isdigit() and len(number) > 4 and number.endswith("00"):
        found.append(f"{Decimal(int(number)) / 10_000:f}{_MYRIADS[language]}")  # 1.5万
    if language == "zh":  # 一万五 is 15,000
        found += [_LAST_UNIT.sub("", reading) for reading in found]
    if language == "ar":  # the other gender of three to ten
        found += [reading.removesuffix("ه") for reading in found]
    for old, new in _VARIANTS.get(language, []):
        found += [reading.replace(old, new) for reading in found]
    return tuple(dict.fromkeys(filter(None, found)))


def _spelled(number: str, language: str, purpose: str) -> list[str]:
    """The usual reading first, then one for each gender and case."""
    from unicode_rbnf import FormatPurpose
    from unicode_rbnf.engine import RbnfError

    texts = []
    for engine in _engines(language):
        with suppress(RbnfError, ValueError):  # the language has no rules for such a number
            result = engine.format_number(
                Decimal(number) if "." in number else int(number), FormatPurpose[purpose]
            )
            texts += [result.text, *result.text_by_ruleset.values()]
    return [_letters(text, language) for text in texts if not any(map(str.isdecimal, text))]


@functools.cache
def _engines(language: str) -> list[RbnfEngine]:
    from unicode_rbnf import RbnfEngine

    known = RbnfEngine.get_supported_languages()
    return [RbnfEngine.for_language(code) for code in _REGIONS.get(language, (language,)) if code in known]


def _letters(text: str, language: str) -> str:
    return "".join(letter for letter in folded(text, language) if letter not in " \u200b-'%.0123456789")
