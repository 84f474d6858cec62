"""Differences of spelling that a reader of the language does not hear."""

import functools
import unicodedata
from collections.abc import Callable

import regex

from misheard_ingest.scoring.languages.scripts import stream_safe

_APOSTROPHE = regex.compile("[’‘ʼ´`′]")
# Joiners, soft hyphens, direction marks and the Arabic stretching stroke only change how a word is drawn.
_PRESENTATION = regex.compile(r"[[\p{Cf}\p{Variation_Selector}\u0640]--\u200b]", regex.V1)
# Vowel points of Arabic and Hebrew, Armenian's marks of intonation, and stress marks on Cyrillic vowels.
_OPTIONAL_MARK = regex.compile(
    r"[\u064b-\u065f\u0670\u06d6-\u06ed\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7՛՜՞]|(?<=\p{Cyrillic})[\u0300\u0301]"
)
_FOREIGN_DIGIT = regex.compile(r"[\d--0-9]", regex.V1)
_POWER = regex.compile("⁻?[⁰¹²³⁴-⁹]+")
_VULGAR_FRACTION = regex.compile(r"(?<=\d)(?=[¼-¾⅐-⅞])")
# Malayalam's chillu letters, and Bengali's khanda ta, were once written with a joiner.
_JOINED = {
    **{f"{old}\u0d4d\u200d": new for old, new in zip("ണനരലളക", "ൺൻർൽൾൿ", strict=True)},
    "ত্\u200d": "ৎ",
    "™": "",
}
# The Thai and Lao vowel AM, which NFKC takes apart, and other signs with two forms.
_AFTER_NFKC = {
    "\u0e4d\u0e32": "\u0e33",
    **{f"\u0e4d{tone}\u0e32": f"{tone}\u0e33" for tone in "\u0e48\u0e49\u0e4a\u0e4b"},
    "\u0ecd\u0eb2": "\u0eb3",
    "−": "-",
    "⁄": "/",
    "٪": "%",
    "٫": ".",
    "٬": "",
}

_ARABIC = {**dict.fromkeys("أإآٱ", "ا"), "ى": "ي", "ی": "ي", "ک": "ك", "ة": "ه", "ؤو": "ئو"}
_PERSIAN = {**dict.fromkeys("أإٱ", "ا"), "ي": "ی", "ى": "ی", "ك": "ک", "ة": "ه", "ۀ": "ه", "ئی": "یی"}
_LETTERS: dict[str, dict[str, str]] = {
    "ar": _ARABIC,
    "fa": _PERSIAN,
    "ps": {"ك": "ک"},
    "ur": {"ي": "ی", "ى": "ی", "ك": "ک", "ه": "ہ", "ة": "ۃ"},
    "ru": {"ё": "е"},
    "fr": {"œ": "oe", "æ": "ae", "î": "i"},
    "es": {"sólo": "solo"},
    "ja": {"ヶ月": "か月", "ヵ月": "か月", "カ月": "か月"},
    "it": {"é": "è"},
    "ro": {"ş": "ș", "ţ": "ț"},
    "he": {"׳": "'", "״": "", '"': ""},
    "hy": {"և": "եւ"},
    "hi": {"ँ": "ं"},
    # The tone mark of these pairs of vowels may stand on either.
    "vi": {
        unicodedata.normalize("NFC", first + tone + second): unicodedata.normalize(
            "NFC", first + second + tone
        )
        for first, second in zip("oou", "aey", strict=True)
        for tone in "\u0300\u0301\u0303\u0309\u0323"
    },
}
# Hindi's dot under a borrowed consonant is optional. Under ड and ढ it makes another sound.
_NUKTA = regex.compile("(?<=[कखगजफ])\u093c")
_NASAL = regex.compile(
    "ङ्(?=[क-घ])|ञ्(?=[च-झ])|ण्(?=[ट-ढ])|न्(?=[त-ध])|म्(?=[प-भ])"
)  # also written as a dot above
_PERCENTAGE = regex.compile(r"(?<![\d.])(\d++(?:\.\d++)?)%")


def plain(text: str) -> str:
    """One form for each character, in any language."""
    if text.isascii():
        return text.replace("`", "'")
    for old, new in _JOINED.items():
        text = text.replace(old, new)
    text = _POWER.sub(r"^\g<0>", text)
    text = stream_safe(_APOSTROPHE.sub("'", _PRESENTATION.sub("", _VULGAR_FRACTION.sub(" ", text))))
    text = _OPTIONAL_MARK.sub("", unicodedata.normalize("NFKC", text))
    for old, new in _AFTER_NFKC.items():
        text = text.replace(old, new)
    return str(_FOREIGN_DIGIT.sub(lambda digit: str(unicodedata.digit(digit[0], 0)), text))


def folded(text: str, language: str) -> str:
    """In lower case, and in the one spelling that stands for all that the language reads alike."""
    text = plain(text)
    if language in ("tr", "az"):
        text = text.replace("I", "ı")
    # Unlike lower(), casefold() turns ß into ss, as capitals do. It also loses Greek's final sigma.
    text = (text.upper().lower() if language == "el" else text.casefold()).replace("i\u0307", "i")
    text = unicodedata.normalize("NFC", text)
    for old, new in _LETTERS.get(language, {}).items():
        text = text.replace(old, new)
    if language in ("zh", "yue"):
        return str(_PERCENTAGE.sub(r"百分之\1", _simplified()(text)))
    if language == "tr":
        return str(_PERCENTAGE.sub(r"%\1", text))
    return str(_NASAL.sub("\u0902", _NUKTA.sub("", text))) if language == "hi" else text


@functools.cache
def _simplified() -> Callable[[str], str]:
    from opencc import OpenCC

    convert: Callable[[str], str] = OpenCC("t2s").convert
    return convert
