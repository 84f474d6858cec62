"""`normalizer: whisper` against transformers' copy of OpenAI's rules, and against rates made with jiwer."""

import random

import jiwer
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from transformers.models.whisper.english_normalizer import EnglishTextNormalizer as TransformersNormalizer
from whisper_normalizer.english import EnglishTextNormalizer

from benchmarks.scoring import afrispeech, artie, checkpoints, edacc, generated_pairs, speech
from misheard_ingest.scoring import normalize, score
from misheard_ingest.workers import Workers
from published_rules import ADDED

LIBRARY = EnglishTextNormalizer(compat="whisper")
PEER = TransformersNormalizer(LIBRARY.standardize_spellings.mapping)


def whisper(text):
    return normalize(text, "whisper", "en")


RULE_WORDS = [pattern.replace(r"\b", "") for pattern in LIBRARY.replacers]
NUMBER_WORDS = sorted(LIBRARY.standardize_numbers.words)
AWKWARD = [
    *["and a half", "and", "a", "half", "point", "minus", "per", "cent", "double", "oh", "one", "twenty"],
    *["hundred", "dollars", "um", "uh", "hmm", "x", "s", "st", "nd", "th", "been", "got", "gone", "done"],
    *["won", "ma", "n", "y", "it", "cat", "colour", "archaeology", "0", "1", "7", "42", "3.5", "1,000"],
    *"'''.....,,-$€£¢%[]<>()’#_\t\n\xa0\x01\x02\x03\x1cé½²™ΣİＡ．＇…\u0301\u200b٣中",
    "",
]


def peer(text):
    return " ".join(PEER(text).split())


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


def test_it_equals_transformers_on_adversarial_text():
    chance = random.Random(0)
    for _ in range(4_000):
        text = adversarial_text(chance)
        assert whisper(text) == peer(text), repr(text)


@given(st.text())
def test_it_equals_transformers_on_any_text(text):
    assert whisper(text) == peer(text)


def test_it_equals_transformers_on_real_and_generated_text(real_data):
    for references, models in (speech(real_data), generated_pairs(1_000)):
        for text in {*references, *(text for texts in models.values() for text in texts)}:
            assert whisper(text) == peer(text)


def test_it_equals_transformers_on_every_respelled_word():
    for word in LIBRARY.standardize_spellings.mapping:
        text = f"5 {word} % {word}"
        assert whisper(text) == peer(text)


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
        "it is also...",
        "% of it",
        "a (b [c) d] e) () f (",
    ],
)
def test_it_equals_transformers_where_neighbours_matter(text):
    assert whisper(text) == peer(text)


@pytest.mark.parametrize("text", ["7" * 5_000, "one " * 4_290 + "decillion"], ids=["digits", "loop"])
def test_it_survives_numbers_that_break_the_peer(text):
    with pytest.raises((AssertionError, ValueError)):
        PEER(text)
    result = whisper(f"It's {text} Colours")
    assert result.startswith("it is ")
    assert result.endswith(" colors")
    assert sum(map(str.isdigit, result)) >= 4_290


def test_the_rules_that_the_library_adds_are_left_out():
    assert whisper("The cause, I dunno, kinda sorta") == "the cause i dunno kinda sorta"


def test_another_language_gets_whispers_basic_rules():
    assert normalize("L'été, c'est 3,50 €", "whisper", "fr") == "l été c est 3 50"


def rates(corpus, **settings):
    references, *hypotheses = (pa.chunked_array([texts]) for texts in (corpus[0], *corpus[1].values()))
    scores = score(references, hypotheses, "whisper", Workers(), **settings)
    n_words = sum(scores.references["n_words"].to_pylist())
    steps = ("".join(table["alignment"].to_pylist()) for table in scores.models)
    return [round(100 * len(each.replace("C", "")) / n_words, 2) for each in steps]


@pytest.mark.parametrize(
    ("read", "expected"),
    [
        (artie, [23.84, 33.54, 24.52, 48.65, 42.22, 40.91, 32.64, 59.07, 25.05]),
        (speech, [48.05, 45.53]),
        (afrispeech, [41.63, 36.11, 18.39, 33.00, 30.99, 27.61, 31.46, 37.14]),
        (edacc, [19.26, 15.72, 19.53]),
        (checkpoints, [20.48, 20.97, 20.40, 22.65]),
    ],
)
def test_real_data_gives_the_rates_of_jiwer_with_whisper_normalizer(real_data, read, expected):
    assert rates(read(real_data), replace=ADDED) == expected


def test_real_data_gives_the_rates_of_jiwer_with_transformers(real_data):
    references, models = edacc(real_data)
    hypotheses = models["whisper-large-v3-turbo"]
    expected = jiwer.wer(list(map(PEER, references)), list(map(PEER, hypotheses)))
    assert rates((references, {"turbo": hypotheses})) == [round(100 * expected, 2)]
