"""Judges a reference's language from its script and its words."""

import functools
import math
import re
from collections import Counter
from typing import NamedTuple

import regex

from misheard_ingest.scoring.languages.codes import UNKNOWN
from misheard_ingest.scoring.languages.common_words import ENGLISH_WORDS, FOREIGN_WORDS, SHARED_WORDS
from misheard_ingest.scoring.languages.scripts import has_other_script

_SAMPLE_CHARACTERS = 2_000
_MIN_ENGLISH_WORDS = 0.15  # English has 0.35 to 0.8, other languages up to about 0.05
_LISTED_STEPS, _UNLISTED_STEP = 520, 620  # about 10,000 words a language
_MIXED_SHARE = 0.02
_SENTENCE_WORDS = 5
_SHORT_WORDS = 8
_MANY_WORDS = 100
_CLEAR_LEAD = 4.0  # in log likelihood, to overrule the language of the rest of the test set

_LANGUAGES_BY_SCRIPT = {
    "Latin": "en de fr es pt it nl tr pl sv da nb fi cs ro hu id vi ca sk sl sh lt lv is fil",
    "Cyrillic": "ru uk bg mk",
    "Arabic": "ar fa ur",
    "Han": "zh",
    "Hangul": "ko",
    "Hebrew": "he",
    "Greek": "el",
    "Armenian": "hy",
    "Georgian": "ka",
    "Devanagari": "hi",
    "Bengali": "bn",
    "Tamil": "ta",
    "Malayalam": "ml",
    "Thai": "th",
    "Lao": "lo",
    "Khmer": "km",
    "Myanmar": "my",
    "Ethiopic": "am",
}
_LATIN = _LANGUAGES_BY_SCRIPT["Latin"].split()
_SCRIPT_RUN = regex.compile(
    "|".join(rf"(?P<{script}>\p{{{script}}}[\p{{{script}}}\p{{M}}]*)" for script in _LANGUAGES_BY_SCRIPT)
    + r"|(?P<Other>\p{L}[\p{L}\p{M}]*)"
)
_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
_WORD = re.compile(r"[^\W\d_]{2,}")  # digits and spelled letters belong to no language
_ENGLISH_ENDING = re.compile(r"[a-z]{2,}(?:ght|[a-z](?:ing|ed|ly|ness))")
_ONE_ALPHABET = str.maketrans({"ی": "ي", "ک": "ك", "ı": "i", "ё": "е", "\u0307": ""})


class Usual(NamedTuple):
    """What a test set is like, which decides for the references that are too short to tell."""

    language: str = "en"
    is_mixed: bool = False


def usual_in(texts: list[str]) -> Usual:
    by_script: dict[str, list[str]] = {}
    for text in texts:
        by_script.setdefault(_script(text), []).append(text)
    script = max(by_script, key=lambda script: len(by_script[script]), default="Latin")
    latin = by_script.get("Latin", [])
    together = " ".join(by_script.get(script, []))
    if script != "Latin" or not _looks_english(_WORD.findall(together.lower())):
        return Usual(_language(together, script, "en"))
    n_foreign = sum(language_of(text, Usual()) != "en" for text in latin)
    return Usual("en", n_foreign > _MIXED_SHARE * len(latin))


def language_of(text: str, usual: Usual) -> str:
    """The language of one reference."""
    text = text[:_SAMPLE_CHARACTERS]
    expects_english = usual.language == "en" and not usual.is_mixed
    if expects_english and text.isascii() and FOREIGN_WORDS.isdisjoint(text.lower().split()):
        return "en"
    script = _script(text)
    if script == "Latin":
        words = _WORD.findall(text.lower())
        is_measure = len(words) == 1 and usual.language not in _LATIN and any(map(str.isdigit, text))  # 5km
        if not words or is_measure:
            return usual.language
        if usual.language == "en" and _is_plainly_english(words, usual.is_mixed):
            return "en"
    return _language(text, script, usual.language)


def _is_plainly_english(words: list[str], is_mixed: bool) -> bool:
    """In a test set that is mostly English. This spares nearly all such sets the loading of word lists."""
    n_foreign, n_english = (len(known.intersection(words)) for known in (FOREIGN_WORDS, ENGLISH_WORDS))
    if n_foreign > 1 and n_english <= n_foreign:
        return False
    if is_mixed:
        return _looks_english(words)
    has_hint = not "".join(words).isascii() or (n_foreign > 0 and 2 < len(words) <= _SHORT_WORDS)
    return n_english > 0 or not has_hint or _looks_english(words)


def _script(text: str) -> str:
    """The script of most words. Other languages borrow Latin words freely, so a third is enough."""
    if not has_other_script(text):
        return "Latin"
    if _KANA.search(text):
        return "Han"
    counts = Counter(str(run.lastgroup) for run in _SCRIPT_RUN.finditer(text))
    n_latin = counts.pop("Latin", 0)
    return counts.most_common(1)[0][0] if counts and 2 * counts.total() >= n_latin else "Latin"


def _looks_english(words: list[str]) -> bool:
    words = [word for word in words if word not in SHARED_WORDS]
    n_english = sum(word in ENGLISH_WORDS or _ENGLISH_ENDING.fullmatch(word) is not None for word in words)
    return n_english >= _MIN_ENGLISH_WORDS * len(words)


def _language(text: str, script: str, usual: str) -> str:
    if script == "Han":
        return "ja" if usual == "ja" or _KANA.search(text) else "zh"
    candidates = _LANGUAGES_BY_SCRIPT.get(script, UNKNOWN).split()
    if len(candidates) == 1:
        return candidates[0]
    words = [_key(run[0]) for run in _SCRIPT_RUN.finditer(text) if len(run[0]) > 1][:_SAMPLE_CHARACTERS]
    scores = {code: sum(_weights(code).get(word, 0) for word in words) for code in candidates}
    best = max(scores, key=scores.__getitem__)
    is_unlisted = 2 * sum(word in _weights(best) for word in words) < len(words)
    if script == "Latin" and is_unlisted:  # names and jargon, or a language that has no list
        is_foreign = len(words) >= _SENTENCE_WORDS and ENGLISH_WORDS.isdisjoint(words)
        if usual == "en" and len(words) > _MANY_WORDS:
            is_foreign = best != "en"
        return usual if usual in scores and not (is_foreign and usual == "en") else UNKNOWN
    if usual in scores and scores[best] < scores[usual] + _CLEAR_LEAD:
        return usual
    return "hr" if best == "sh" else best


def _key(word: str) -> str:
    return word.casefold() if word.isascii() else word.casefold().translate(_ONE_ALPHABET)


@functools.cache
def _weights(language: str) -> dict[str, float]:
    """How much likelier each common word is than an unlisted one, as a logarithm."""
    from wordfreq import get_frequency_list

    weights: dict[str, float] = {}
    # The list holds the words of each frequency, which falls by a hundredth of a power of ten at each step.
    for step, words in reversed(list(enumerate(get_frequency_list(language, "small")[:_LISTED_STEPS]))):
        keys = map(_key, words) if language in ("tr", "ru", "fa", "ur") else words
        weights |= dict.fromkeys(keys, (_UNLISTED_STEP - step) * math.log(10) / 100)
    return weights
