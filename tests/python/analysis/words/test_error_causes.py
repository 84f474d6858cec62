import numpy as np
import pytest

from benchmarks.words import WORLDS, World, artie, caught, staged
from misheard_analysis.words.causes import causes_table
from misheard_analysis.words.reading import Transcripts
from misheard_analysis.words.suspects import suspects_table
from misheard_analysis.words.tables import analyses_table

LONG = " ".join(f"word{chr(97 + n % 26)}{chr(97 + n // 26)}" for n in range(200))


def studied(*texts, **options):
    return Transcripts(**staged(*texts, **options))


def kinds(references, hypotheses, normalizer="basic"):
    rows = causes_table(studied(references, [hypotheses], normalizer=normalizer)).to_pylist()
    return {row["kind"]: row["n_errors"] for row in rows if row["n_errors"] and not row["phrase"]}


def confirmed(references, hypotheses, speakers):
    rows = causes_table(studied(references, [hypotheses], speakers)).to_pylist()
    return {(row["kind"], row["phrase"]): row["n_errors"] for row in rows if row["is_significant"]}


@pytest.mark.parametrize(
    ("reference", "hypothesis", "expected"),
    [
        ("hello there", "no " * 40, {"runaway": 40}),
        (f"well {LONG} then", f"{LONG} then" + " go on" * 30, {"runaway": 60, "ordinary": 1}),
        (LONG, LONG + " so" * 12, {"runaway": 12}),
        ("[laughs]", "Thank you.", {"non_speech": 2}),
        ("call my sister", "", {"empty": 3}),
        ("", "", {}),
        ("please ring the office before it shuts at noon", "please ring the office", {"cut_off": 5}),
        ("good morning to you all", "доброе утро всем", {"language": 5}),
        ("where is the train station", "wo ist der bahnhof bitte", {"language": 5}),
        ("ich habe das buch nicht gelesen", "i have never read that book", {"language": 6}),
        ("it is done", "it is done full stop", {"punctuation": 2}),
        ("it is done question mark", "it is done", {"punctuation": 2}),
        ("a long period of rest", "a long of rest", {"ordinary": 1}),
        ("take 15 tablets", "take 50 tablets", {"numbers": 1}),
        ("a haemorrhage in the flowsheet", "a hemorrhage in the flow sheet", {"spelling": 3}),
        ("turn it off", "turn it of", {"ordinary": 1}),
    ],
)
def test_each_error_gets_its_kind(reference, hypothesis, expected):
    assert kinds([reference], [hypothesis]) == expected


def test_fillers_that_are_scored_are_still_not_speech():
    assert kinds(["mm hmm", "uh"], ["thank you", "um"], "none") == {"non_speech": 2, "ordinary": 1}


@pytest.mark.parametrize("seed", range(5))
def test_kinds_add_up_to_each_utterances_errors(seed):
    random = np.random.default_rng(seed)
    words = ["a", "b", "ab", "7", "comma", "full", "stop", "да", "中", "um"]
    texts = [[" ".join(random.choice(words, random.choice([0, 1, 3, 30]))) for _ in range(80)] for _ in "rab"]
    tables = staged(texts[0], texts[1:])
    errors = "model_id, utterance_index, substitutions + deletions + insertions"
    totals = np.zeros((2, 80), int)
    for row in causes_table(Transcripts(**tables)).to_pylist():
        if not row["phrase"]:
            totals[row["model_id"], row["utterance_indexes"]] += np.array(row["utterance_errors"], int)
    assert all(
        totals[model, index] == n for model, index, n in tables["transcripts"].select(errors).fetchall()
    )


@pytest.mark.parametrize("world", WORLDS.values(), ids=WORLDS)
def test_no_word_is_found_where_none_is_special(world):
    assert sum(bool(world.confirmed(seed)) for seed in range(5000, 5006)) <= 1


def test_a_planted_word_and_phrase_are_found_and_nothing_else():
    assert World(planted_share=0.06).confirmed(1) == {("missed", "w1500"), ("invented", "good bye")}


def test_a_phrase_must_be_shared_by_speakers_and_is_not_counted_in_runaways():
    references, [hypotheses], speakers = World().texts(2, n_models=1)
    hypotheses[:40] = [f"{text} over and out" for text in references[:40]]
    hypotheses[40] = "over and out " * 200
    assert confirmed(references, hypotheses, speakers) == {("invented", "over and out"): 120}
    assert not confirmed(references, hypotheses, ["one"] * 40 + speakers[40:])
    references[:40], hypotheses[:40] = ["w1 w2 w3"] * 40, ["w1 w2 w3 over and out"] * 40
    assert not confirmed(references, hypotheses, speakers)


def test_copies_of_a_model_vote_once():
    references, hypotheses, _ = World(n_utterances=300, n_sentences=300).texts(3, n_models=3)
    references[0] = "the cat sat on the jar all day"
    for texts in hypotheses:
        texts[0] = "the cat sat on the mat all day"
    apart, copied, pair = (
        suspects_table(studied(references, models)).to_pylist()[0]
        for models in (hypotheses, hypotheses[:1] * 6, hypotheses[:1] * 2)
    )
    assert apart["is_suspect"] and apart["suggestion"] == "the cat sat on the mat all day"
    assert copied["suspicion"] == pytest.approx(pair["suspicion"]) and not copied["is_suspect"]
    assert not suspects_table(studied(references, hypotheses), releases=[0, 1, 2])["is_suspect"][0].as_py()


@pytest.mark.parametrize("reference", ["we go home now", "we can not go home now", "can go home now"])
def test_a_suggestion_adds_and_drops_words(reference):
    right = [f"{LONG} {n}" for n in range(3)]
    found = suspects_table(studied([*right, reference], [[*right, "we can go home now"]] * 2)).to_pylist()
    assert [row["suggestion"] for row in found] == [None, None, None, "we can go home now"]


def test_the_two_analyses_do_not_affect_each_other():
    tables = staged(*World(n_utterances=300, n_sentences=300).texts(3, n_models=3))
    both = analyses_table(**tables)
    for key, analysis in (("model_id", causes_table), ("utterance_index", suspects_table)):
        alone = analysis(Transcripts(**tables))
        assert len(alone) and both.filter(both[key].is_valid()).select(alone.column_names).equals(alone)


def test_one_model_has_no_suspects():
    assert not len(suspects_table(studied(["a b"], [["a c"]])))


def test_most_changed_references_of_artie_are_in_the_top_tenth(real_data):
    assert caught(*artie(), "any word", seed=0)[0] >= 0.7
