import pickle
import random

import jiwer
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from misheard_ingest.scoring import MAX_CHARACTERS, TranscriptTooLongError, choose_normalizer, score
from misheard_ingest.workers import Workers


def column(texts):
    return pa.chunked_array([texts], pa.string())


def score_one(reference, hypothesis, setting=None):
    references = column([reference])
    scores = score(references, [column([hypothesis])], choose_normalizer(references, setting), Workers())
    return {**scores.references.to_pylist()[0], **scores.models[0].to_pylist()[0], "notes": scores.notes}


def errors(row):
    return row["substitutions"] + row["deletions"] + row["insertions"]


def jiwer_alignment(chunks):
    letters = {"equal": "C", "substitute": "S", "delete": "D", "insert": "I"}
    return "".join(
        letters[chunk.type]
        * max(chunk.ref_end_idx - chunk.ref_start_idx, chunk.hyp_end_idx - chunk.hyp_start_idx)
        for chunk in chunks
    )


sentences = st.lists(st.sampled_from(["a", "b", "ab", "é", "cat"]), max_size=12).map(" ".join)


@given(sentences, sentences)
def test_counts_equal_jiwers(reference, hypothesis):
    row = score_one(reference, hypothesis, "none")
    words = jiwer.process_words(reference, hypothesis)
    characters = jiwer.process_characters(reference, hypothesis)
    assert row["alignment"] == jiwer_alignment(words.alignments[0])
    for kind in ("substitutions", "deletions", "insertions"):
        assert row[kind] == getattr(words, kind)
    assert row["character_errors"] == errors(vars(characters))
    assert row["reference_characters"] == row["n_characters"] == len(reference)
    assert row["hypothesis_words"] == len(hypothesis.split())


@pytest.mark.parametrize("reference", [None, "", "Hmm."])
def test_an_empty_reference_has_only_insertions(reference):
    row = score_one(reference, "thanks for watching")
    assert (row["reference_words"], row["alignment"], row["insertions"]) == (0, "III", 3)


@pytest.mark.parametrize("hypothesis", [None, "", " . ", "[silence]"])
def test_an_empty_hypothesis_deletes_every_word(hypothesis):
    row = score_one("turn it off", hypothesis)
    assert (row["alignment"], row["deletions"], row["is_empty"]) == ("DDD", 3, True)


def test_a_hypothesis_of_punctuation_alone_is_empty():
    row = score_one("turn it off", "...")
    assert (errors(row), row["is_empty"]) == (3, True)


@pytest.mark.parametrize("word", ["null", "NA", "nan", "None"])
def test_words_that_look_like_gaps_are_text(word):
    row = score_one(word, word)
    assert (row["normalized_hypothesis"], row["alignment"], row["is_empty"]) == (word.lower(), "C", False)


@pytest.mark.parametrize("text", ['"an open quote', "{{ x }}", "=1+1", "<script>", "select ' from"])
def test_markup_is_text(text):
    row = score_one(text, text, "none")
    assert (row["normalized_reference"], errors(row)) == (text, 0)


def test_a_loop_is_not_clipped():
    row = score_one("turn the lights off", "thank you " * 100)
    assert (errors(row), row["reference_words"], row["is_runaway"]) == (200, 4, True)


@pytest.mark.parametrize(
    ("reference", "hypothesis", "expected"),
    [
        ("yes", "yes it is so", False),
        ("", "la " * 9, False),
        ("", "la " * 10, True),
        ("a " * 20, "b " * 40, False),
        ("a " * 20, "b " * 41, True),
        ("go home", "go " + "ha" * 60, True),
        ("a " * 1_000, "a " * 1_000 + "b " * 50, True),
        ("a " * 1_000, "a a a a b " * 250, False),
    ],
    ids=range(8),
)
def test_what_is_a_runaway(reference, hypothesis, expected):
    assert score_one(reference, hypothesis, "none")["is_runaway"] is expected


def test_a_number_in_words_equals_it_in_digits():
    assert score_one("fifty", "50")["alignment"] == "C"


def test_a_hindi_vowel_mark_is_one_error_in_one_word():
    row = score_one("मुझे किताब दो।", "मुझे कताब दो")
    assert (row["alignment"], row["character_errors"]) == ("CSC", 1)


@pytest.mark.parametrize("setting", [None, "none"])
@pytest.mark.parametrize(
    ("reference", "hypothesis", "alignment", "n_characters"),
    [
        ("今天天气很好", "今天 天气 真好", "CCCCSC", 6),
        ("猫が好きです", "猫は好きです", "CSCCCC", 6),
        ("我用iPhone打电话", "我用 iPhone 打电", "CCCCCD", 11),
        ("กินข้าว", "กินขาว", "CCSCC", 7),
        ("ខ្មែរ", "ខ្មែ", None, 5),
        ("မနက်", "မနက", "CCS", 4),
    ],
)
def test_unspaced_scripts_are_scored_by_character(reference, hypothesis, alignment, n_characters, setting):
    row = score_one(reference, hypothesis, setting)
    assert alignment in (None, row["alignment"])  # Unicode releases differ on Khmer's stacked consonants
    assert errors(row) == 1 < row["reference_words"]
    assert (row["character_errors"], row["n_characters"]) == (1, n_characters)
    assert row["notes"][0].startswith("Scored by character: 1 of 1 references")


def test_english_does_not_mangle_a_stray_row_in_another_script():
    scores = score(column(["fifty", "किताब दो"]), [column(["50", "कताब दो"])], "english", Workers())
    assert scores.models[0]["alignment"].to_pylist() == ["C", "SC"]
    assert "its own rules: en 1, hi 1" in scores.notes[0]


@pytest.mark.parametrize("share_wrong", [0.01, 0.3, 1])
def test_long_transcripts_equal_jiwers(share_wrong):
    chance = random.Random(0)
    words = [f"w{int(900 ** chance.random())}" for _ in range(3_000)]
    heard = [
        chance.choice(["", "new", f"{word}s", f"{word} w1"]) if chance.random() < share_wrong else word
        for word in words
    ]
    reference, hypothesis = " ".join(words), " ".join(filter(None, heard))
    row = score_one(reference, hypothesis, "none")
    assert errors(row) == errors(vars(jiwer.process_words(reference, hypothesis)))
    assert row["character_errors"] == errors(vars(jiwer.process_characters(reference, hypothesis)))
    assert row["hypothesis_words"] == len(hypothesis.split())


def test_an_hour_long_transcript():
    chance = random.Random(0)
    said = ["".join(chance.choices("abcdefg", k=5)) for _ in range(10_000)]
    written = [word if chance.random() < 0.8 else chance.choice(["", "zz", f"{word} z"]) for word in said]
    reference, hypothesis = " ".join(said), " ".join(filter(None, written))
    row = score_one(reference, hypothesis, "english")
    assert row["alignment"] == jiwer_alignment(jiwer.process_words(reference, hypothesis).alignments[0])
    assert row["character_errors"] == errors(vars(jiwer.process_characters(reference, hypothesis)))


@pytest.mark.parametrize(("position", "model"), [(0, None), (2, 1)])
def test_a_text_past_the_limit_is_refused_by_row_and_model(position, model):
    columns = [column(["a", "b"])] * 3
    columns[position] = column(["a", "b" * (MAX_CHARACTERS + 1)])
    with pytest.raises(TranscriptTooLongError, match="row 2 has 500,001 characters") as raised:
        score(columns[0], columns[1:], "none", Workers())
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.row, error.model) == (1, model)


def test_references_alone_and_no_rows():
    scores = score(column(["It's 5."]), [], "english", Workers())
    assert scores.references.to_pylist() == [
        {"normalized_reference": "it is 5", "n_words": 3, "n_characters": 7}
    ]
    assert scores.models == []
    assert score(column([]), [column([])], "english", Workers()).models[0].num_rows == 0


def test_batches_can_travel_and_keep_their_order():
    class Travelling:
        n_batches = 0

        def map(self, function, batches, load):
            for batch in batches:
                self.n_batches += 1
                sent_function, sent_batch = pickle.loads(pickle.dumps((function, batch)))
                yield pickle.loads(pickle.dumps(sent_function(sent_batch)))

    texts = [f"row {row}" for row in range(15_000)]
    workers = Travelling()
    scores = score(pa.chunked_array([texts[:7], texts[7:]]), [column(texts)], "none", workers)
    assert workers.n_batches > 1
    assert scores.references["normalized_reference"].to_pylist() == texts
    assert scores.models[0]["normalized_hypothesis"].to_pylist() == texts
