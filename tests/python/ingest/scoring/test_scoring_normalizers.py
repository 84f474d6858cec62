import random
import subprocess
import sys

import pytest
import whisper_normalizer
from hypothesis import given
from hypothesis import strategies as st
from whisper_normalizer.english import EnglishTextNormalizer

from benchmarks.scoring import artie, generated_pairs, speech
from misheard_ingest.errors import InputError
from misheard_ingest.scoring import normalize, normalizer_version
from misheard_ingest.scoring.english import ANALYSED_RELEASE, English

LIBRARY = EnglishTextNormalizer()
english = English()

RULE_WORDS = [pattern.replace(r"\b", "") for pattern in LIBRARY.replacers]
NUMBER_WORDS = sorted(LIBRARY.standardize_numbers.words)
AWKWARD = [
    *["and a half", "and", "a", "half", "point", "minus", "per", "cent", "double", "oh", "one", "twenty"],
    *["hundred", "dollars", "um", "uh", "hmm", "x", "s", "st", "nd", "th", "been", "got", "gone", "done"],
    *["won", "ma", "n", "y", "it", "cat", "colour", "archaeology", "0", "1", "7", "42", "3.5", "1,000"],
    *"'''.....,,-$€£¢%[]<>()’#_\t\n\xa0\x01\x02\x03\x1cé½²™ΣİＡ．＇…\u0301\u200b٣中",
    "",
]


def library(text):
    return " ".join(LIBRARY(text).split())


def adversarial_text(chance):
    pools = [
        AWKWARD,
        AWKWARD,
        AWKWARD,
        ["the", "Dog", "x", "a", "won", "tenn", "a a"],
        RULE_WORDS,
        NUMBER_WORDS,
    ]
    parts = (chance.choice(chance.choice(pools)) for _ in range(chance.choice([2, 3, 5, 8, 12, 70])))
    return "".join(part + chance.choice(["", " ", " ", " "]) for part in parts)[: chance.choice([-1, None])]


def test_the_installed_release_is_the_one_whose_rules_were_analysed():
    assert normalizer_version("english") == f"whisper-normalizer {ANALYSED_RELEASE}"


def test_english_equals_the_library_on_adversarial_text():
    chance = random.Random(0)
    for _ in range(10_000):
        text = adversarial_text(chance)
        assert english(text) == library(text), repr(text)


@given(st.text())
def test_english_equals_the_library_on_any_text(text):
    assert english(text) == library(text)


def test_english_equals_the_library_on_real_and_generated_text(real_data):
    for references, models in (artie(real_data), speech(real_data), generated_pairs(2_000)):
        for text in {*references, *(text for texts in models.values() for text in texts)}:
            assert english(text) == library(text)


def test_english_equals_the_library_on_every_respelled_word():
    for word in LIBRARY.standardize_spellings.mapping:
        text = f"5 {word} % {word}"
        assert english(text) == library(text)


@pytest.mark.parametrize(
    "text",
    [
        "he won 't go",
        "he won um't go",
        "it's gotta go",
        "it's  been",
        "it's um been",
        "the 4 th of May",
        "and a half of it",
        "two and a half",
        "hundred and and",
        "costs $",
        "% of it",
        "a (b [c) d] e) () f (",
    ],
)
def test_english_equals_the_library_where_neighbours_matter(text):
    assert english(text) == library(text)


def test_another_release_of_the_library_gets_no_shortcuts(monkeypatch):
    monkeypatch.setattr(whisper_normalizer, "__version__", "9.9")
    other = English()
    other._library.replacers[r"\bred cat\b"] = "fox"
    assert other("A red cat's tail") == "a fox is tail"


@pytest.mark.parametrize("text", ["7" * 5_000, "one " * 4_290 + "decillion"], ids=["digits", "loop"])
def test_english_survives_numbers_that_break_the_library(text):
    with pytest.raises((AssertionError, ValueError)):
        LIBRARY(text)
    result = english(f"It's {text} Colours")
    assert result.startswith("it is ")
    assert result.endswith(" colors")
    assert sum(map(str.isdigit, result)) >= 4_290


@pytest.mark.parametrize("name", ["english", "basic"])
@pytest.mark.parametrize("filling", ["(", "[", "< ", " ", "\t", "\u0301\u0316"])
def test_text_on_which_the_library_is_quadratic(name, filling):
    assert normalize("go " + filling * 100_000 + " home", name) == "go home"


def test_a_loop_of_fillers():
    assert normalize("go " + "um " * 100_000 + "home", "english") == "go home"


def test_scoring_loads_no_network_client():
    code = (
        "import sys; from misheard_ingest.scoring import normalize; normalize('colour', 'english');"
        "print({'requests', 'urllib.request', 'http.client', 'httpx', 'torch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("नमस्ते, दुनिया। मैं ठीक हूँ!", "नमस्ते दुनिया मैं ठीक हूँ"),
        ("தமிழ் மொழி.", "தமிழ் மொழி"),
        ("L’été, c'est « déjà » fini…", "l'été c'est déjà fini"),
        ("de\u0301ja\u0300", "déjà"),
        ("Die Stra\u00adße kostet 3,50 €.", "die straße kostet 3,50"),
        ("İstanbul", "istanbul"),
        ("ΟΔΟΣ, Привет!", "οδος привет"),
        ("می\u200cخواهم؟", "میخواهم"),
        ("col·legi צה״ל", "col·legi צה״ל"),
        ("안녕하세요, 세계!", "안녕하세요 세계"),
        ("ja [Lärm] <unk> (lacht) 'gut' ❤️", "ja gut"),
        ("我用ｉＰｈｏｎｅ 15。", "我 用 iphone 15"),
        ("ｺｰﾋｰが好き", "コ ー ヒ ー が 好 き"),
        ("น้ำดี", "น้ำ ดี"),
        ("ສະບາຍດີ", "ສ ະ ບ າ ຍ ດີ"),
    ],
)
def test_basic(text, expected):
    assert normalize(text, "basic") == expected


@given(st.text(), st.sampled_from(["english", "basic", "none"]))
def test_tokens_are_joined_by_single_spaces(text, name):
    result = normalize(text, name)
    assert result == " ".join(result.split())


def test_none_changes_only_spacing():
    assert normalize("  Hello,\tWorld! [x] ", "none") == "Hello, World! [x]"


def test_an_unknown_normalizer_is_refused():
    with pytest.raises(InputError, match="Did you mean 'english'"):
        normalize("a", "englsh")
