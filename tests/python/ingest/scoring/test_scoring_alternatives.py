import random
from contextlib import suppress
from itertools import product

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from misheard_ingest.scoring import TranscriptError, score
from misheard_ingest.workers import Workers


def score_one(reference, hypothesis, normalizer="none", alternatives=True):
    references, hypotheses = pa.chunked_array([[reference]]), pa.chunked_array([[hypothesis]])
    scores = score(references, [hypotheses], normalizer, Workers(), alternatives=alternatives)
    row = scores.references.to_pylist()[0] | scores.models[0].to_pylist()[0]
    return row | {"errors": len(row["alignment"].replace("C", ""))}


@pytest.mark.parametrize(
    ("reference", "hypothesis", "first", "scored", "errors"),
    [
        ("i { um / uh / @ } see", "i um see", "i um see", None, 0),
        ("i { um / uh / @ } see", "i uh see", "i um see", "i uh see", 0),
        ("i { um / uh / @ } see", "i see", "i um see", "i see", 0),
        ("i { um / uh / @ } see", "i er see", "i um see", None, 1),
        ("{what are/what're} you", "what're you", "what are you", "what're you", 0),
        ("i (really) (do) see", "i do see", "i really do see", "i do see", 0),
        ("{ a { b / c } / (d) e }", "e", "a b", "e", 0),
        ("(well)", "", "well", "", 0),
        ("and/or f(x) @ (a)", "and/or f(x) @ a", "and/or f(x) @ a", None, 0),
    ],
)
def test_the_closest_reading_is_scored(reference, hypothesis, first, scored, errors):
    row = score_one(reference, hypothesis)
    assert (row["normalized_reference"], row["scored_reference"], row["errors"]) == (first, scored, errors)
    assert row["reference_words"] == len((first if scored is None else scored).split())


@pytest.mark.parametrize(
    ("reference", "hypothesis", "errors"),
    [
        ("we (re-) ran it", "we really ran it", 0),
        ("we (re-) ran it", "we ran it", 0),
        ("we (re-) ran it", "we all ran it", 1),
        ("we were (-ing) there", "we were going there", 0),
        ("she had left", "{ she would / she had } left { now / @ }", 0),
        ("she had left", "{ he / we } had left", 1),
        ("she { has / had } left", "she { is / had } left", 0),
    ],
)
def test_fragments_and_alternatives_in_a_hypothesis(reference, hypothesis, errors):
    assert score_one(reference, hypothesis, "english")["errors"] == errors


def test_the_closest_of_several_references_is_scored():
    references = pa.chunked_array([["ring Jon", "ring Jon", "ring Jon"]])
    others = pa.chunked_array([[["ring up John", None], ["", "ring John"], None]])
    hypotheses = pa.chunked_array([["ring up john", "", "ring john"]])
    scores = score(references, [hypotheses], "english", Workers(), other_references=others)
    assert scores.references["n_words"].to_pylist() == [2, 2, 2]
    assert scores.models[0].select(["scored_reference", "reference_words", "alignment"]).to_pydict() == {
        "scored_reference": ["ring up john", None, None],
        "reference_words": [3, 2, 2],
        "alignment": ["CCC", "DD", "CS"],
    }


@given(st.lists(st.sampled_from([*"{{}}//()@-  ", "a", "two", "'s", "["]), max_size=30).map("".join))
def test_any_markup_is_read_or_refused(reference):
    with suppress(TranscriptError):
        row = score_one(reference, "", "english")
        assert row["deletions"] == row["reference_words"] <= row["n_words"]


def test_markup_is_text_unless_asked_for():
    assert score_one("{ a / b }", "b", alternatives=False)["errors"] == 4


@pytest.mark.parametrize("n_optional", [0, 10])
def test_a_reading_is_normalised_whole(n_optional):
    reference = "(well) you see " * n_optional + "Twenty { five / six } (please) Dollars"
    assert score_one(reference, "you see " * n_optional + "$26", "english")["errors"] == 0


def test_a_number_may_span_an_optional_word():
    assert score_one("twenty (like) five", "25", "english")["errors"] == 0


def random_part(chance, depth=0):
    """Some markup, and all its readings."""
    kind = chance.random()
    word = chance.choice("abcd")
    if kind < 0.25 or depth == 2:
        return word, {word}
    if kind < 0.6:
        return f"({word})", {word, ""}
    branches = [random_sequence(chance, chance.randrange(3), depth + 1) for _ in range(2)]
    markup = " / ".join(text or "@" for text, _ in branches)
    return f"{{ {markup} }}", branches[0][1] | branches[1][1]


def random_sequence(chance, length, depth=0):
    parts = [random_part(chance, depth) for _ in range(length)]
    readings = {" ".join(filter(None, words)) for words in product(*(readings for _, readings in parts))}
    return " ".join(text for text, _ in parts), readings


def test_the_fewest_errors_equal_brute_force():
    chance = random.Random(0)
    for _ in range(300):
        reference, readings = random_sequence(chance, chance.randint(4, 10))
        hypothesis = chance.choices("abcde", k=chance.randrange(12))
        row = score_one(reference, " ".join(hypothesis))
        assert row["errors"] == min(Levenshtein.distance(text.split(), hypothesis) for text in readings)
        assert row["scored_reference"] in readings | {None}


def test_a_thousand_alternatives():
    row = score_one("go { a / b / @ } " * 1_000, "go b go go a " * 333 + "go")
    assert (row["errors"], row["reference_words"]) == (0, 1_666)


@pytest.mark.parametrize(
    ("reference", "problem"),
    [("a { b / c", "no '}' closes"), ("a } b", "no '{' opens"), ("{ " * 11 + "} " * 11, "10 deep")],
)
def test_broken_markup_is_refused(reference, problem):
    with pytest.raises(TranscriptError, match=f"The reference in row 1 .*{problem}"):
        score_one(reference, "a")
