"""What one chunk of a reference, the text between two spaces, is in its language."""

import functools
import re
import unicodedata
from typing import NamedTuple

import regex

from misheard_ingest.content.rarity import rarity
from misheard_ingest.scoring.languages.scripts import UNSPACED, has_other_script, has_unspaced
from misheard_ingest.scoring.text import basic
from misheard_ingest.scoring.text.english import spoken_numbers, vocabulary
from misheard_ingest.scoring.text.folds import folded, plain
from misheard_ingest.scoring.text.numerals import numeral
from misheard_ingest.scoring.words import word_set, word_table

_WORD = regex.compile(rf"(?:{UNSPACED}\p{{M}}*)+|(?:[[\p{{L}}\p{{M}}]--{UNSPACED}]+'?)+(?<!')", regex.V1)
_DIGIT = re.compile(r"\d")
_DRAWN_OUT = re.compile(r"(.)\1{2,}")
_CUT_OFF = re.compile(r"[^\W\d_](?:--?|—)$|^([^\W\d_]{1,3})-\1[^\W\d_]+")  # "th-" or "th-the"
_SAID_TWICE = re.compile(r"(\w{2,4})\W?\1|(\w)\2\2")
_SENTENCE_ENDS = tuple(".?!。？！।؟")
_ONE_SYSTEM = dict.fromkeys(("HIRAGANA", "KATAKANA", "IDEOGRAPHIC", "BOPOMOFO"), "CJK")

_FILLERS_ANYWHERE = word_set("ehm hm hmm mhm uh uhh uhm umm")
# Beside those that scoring drops.
_MORE_FILLERS = word_table("""
    pt ahn hã hum éé, pl ee yy, tr ee ıı, sv eh öh öhm, da øh øhm, nb eh øh, fi ää öö, cs ee eh, hu öö,
    uk ее ем, he אה אמ אהה, ar اا امم, hi उम उम्म अं हम्म, ko 어 음 으음, vi ờ ừm, id ee em
""")
_UNSPACED_FILLER = re.compile("[嗯呃]|えー|えっと|ええと|あのー|そのー|うーん")

# As often an article, a pronoun or a unit as a number.
_SELDOM_NUMBERS = word_set("one ones first second seconds half quarter quarters")
_COUNTS = (0, *range(2, 100))
_ROUND_NUMBERS = (*range(100, 1000, 100), *range(1000, 10_000, 1000))
_SHORTEST_COMPOUND_START = 7  # "zweihundert" starts only numbers, unlike "cent"
_HAN_NUMBER = re.compile(
    "(?!十分|千万)[〇零二两兩三四五六七八九十百千万萬][〇零一二三四五六七八九十百千万萬亿億个個年月日号點点岁歳块元天次人円時分つ]"
)


class Chunk(NamedTuple):
    """`letters` is empty where saying it twice is no stumble. `script` is empty where it has no word."""

    letters: str
    ends_sentence: bool
    is_rare: bool
    is_number: bool
    is_filler: bool
    is_stumble: bool
    script: str
    changes_script: bool


def read_chunk(text: str, language: str) -> Chunk:
    text = folded(text, language) if language in ("tr", "az") else plain(text).lower()  # they dot their I
    is_unspaced = has_unspaced(text)
    text, n_unspaced_fillers = _UNSPACED_FILLER.subn("", text) if is_unspaced else (text, 0)
    words = [text] if text.isascii() and text.isalpha() else _WORD.findall(text)
    is_rare, fillers = rarity(language), _fillers(language)
    said = [word for word in words if _DRAWN_OUT.sub(r"\1\1", word) not in fillers]
    has_digit = bool(_DIGIT.search(text))
    uncounted = [word for word in said if not _is_number(word, language)]
    is_number = has_digit or len(uncounted) < len(said) or bool(_HAN_NUMBER.search(text))
    is_letter_of_a_code = len(text) == 1 and text not in "ia"
    scripts = set(map(_script, words)) - {""}
    return Chunk(
        letters="" if is_number or is_letter_of_a_code else " ".join(said),
        ends_sentence=text.endswith(_SENTENCE_ENDS) and not text.endswith(".."),
        is_rare=bool(
            is_rare and (is_unspaced or not has_digit) and any(map(is_rare, filter(_script, uncounted)))
        ),
        is_number=is_number,
        is_filler=(len(said) < len(words) and not has_digit) or n_unspaced_fillers > 0,
        is_stumble=bool(_CUT_OFF.search(text)) or (is_unspaced and _repeats_itself(text)),
        script=min(scripts, default=""),
        changes_script=len(scripts) > 1,
    )


def _repeats_itself(text: str) -> bool:
    return any(has_unspaced(found[0]) for found in _SAID_TWICE.finditer(text))


@functools.cache
def _fillers(language: str) -> frozenset[str]:
    dropped = vocabulary.FILLERS if language == "en" else basic.FILLERS.get(language, frozenset())
    return _FILLERS_ANYWHERE.union(dropped, _MORE_FILLERS.get(language, ()))


def _is_number(word: str, language: str) -> bool:
    whole, starts = _number_words(language)
    word = word if word.isascii() else folded(word, language)
    return word in whole or word.startswith(starts)


@functools.cache
def _number_words(language: str) -> tuple[frozenset[str], tuple[str, ...]]:
    """Whole words, and those that begin the numbers which are written as one long word."""
    if language == "en":
        return spoken_numbers.NUMBER_WORDS.union(spoken_numbers.SCALES) - _SELDOM_NUMBERS, ()
    counts, round_numbers = (
        {word for number in numbers for word in numeral(str(number), language).readings if len(word) > 1}
        for numbers in (_COUNTS, _ROUND_NUMBERS)
    )
    starts = (word for word in round_numbers if len(word) >= _SHORTEST_COMPOUND_START)
    return frozenset(counts | round_numbers), tuple(starts)


def _script(word: str) -> str:
    """Unicode's name for a letter starts with its script. A lone π is a symbol, and of none."""
    if not has_other_script(word):
        return "LATIN" if len(word) > 1 else ""
    script = re.split("[ -]", unicodedata.name(word[0], ""))[0]
    return _ONE_SYSTEM.get(script, script)
