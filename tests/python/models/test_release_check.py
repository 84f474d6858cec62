"""The stored function `release_check`."""

import numpy as np
import pytest

from benchmarks.simulated import Corpus, release_check
from factories import classified, query, write_study


def checked(db, old, new, tolerance=0.01, metric=None):
    return query(db, "from release_check(?, ?, tolerance := ?, of_metric := ?)", old, new, tolerance, metric)


def gate(corpus, old, new, tolerance=0.01):
    ones = np.ones(len(corpus))
    rows = release_check(corpus, [(old, ones), (new, ones)], "sentence_error_rate", tolerance)
    return rows.overall_verdict[0], dict(zip(rows.subgroup, rows.verdict, strict=True))


@pytest.fixture(scope="module")
def copy_db(shared_db):
    """Three speakers. `copy` is `old`, and all share a latency that is negative or missing."""
    table = classified(n=300, speakers=3)
    latency = (table.duration - 1e6).where(table.index % 7 > 0)
    table = table.assign(latency=latency)
    models = {name: {"correct": "old"} for name in ("old", "copy")} | {"new": {"correct": "new"}}
    metrics = ["accuracy", {"mean": "latency", "higher_is_better": False}]
    return shared_db("copy", lambda folder: write_study(folder, table, models=models, metrics=metrics))


@pytest.mark.parametrize("metric", ["accuracy", "mean(latency)"])
def test_a_copy_passes_with_few_speakers_and_no_tolerance(copy_db, metric):
    rows = checked(copy_db, "old", "copy", 0, metric)
    assert len(rows) > 5
    assert set(rows.verdict) == set(rows.overall_verdict) == {"pass"}


def test_three_speakers_cannot_pass_another_model(copy_db):
    assert checked(copy_db, "old", "new").overall_verdict[0] == "inconclusive"


def test_base_to_large_does_not_pass_though_nothing_is_significant(fsc_db):
    rows = checked(fsc_db, "wav2vec2-base", "wav2vec2-large")
    assert set(rows.overall_verdict) == {"inconclusive"}
    assert rows.subgroup[0] == "(all)"
    assert rows.harm[0] == pytest.approx(0.9172 - 0.9317, abs=1e-4)
    # The whole set alone would pass at this tolerance.
    lenient = checked(fsc_db, "wav2vec2-base", "wav2vec2-large", 0.05)
    assert (lenient.verdict[0], lenient.overall_verdict[0]) == ("pass", "inconclusive")


def test_a_clearly_worse_model_fails_in_either_direction_of_metric(fsc_db, artie_db):
    assert checked(fsc_db, "hubert-base", "wav2vec2-base").overall_verdict[0] == "fail"
    assert checked(artie_db, "amazon-en-US", "deepspeech-0-5-1").overall_verdict[0] == "fail"


def test_a_clearly_better_model_passes_despite_groups_too_small_to_judge(artie_db):
    rows = checked(artie_db, "deepspeech-0-5-1", "amazon-en-US")
    assert set(rows.verdict) == {"pass", "too small"}
    assert rows.overall_verdict[0] == "pass"


def test_a_model_that_cuts_errors_by_four_fifths_passes_on_ten_speakers(fsc_db):
    assert checked(fsc_db, "wav2vec2-base", "hubert-large").overall_verdict[0] == "pass"


@pytest.mark.parametrize("tolerance", [0.01, 0.05])
def test_a_confirmed_harm_fails_a_model_that_is_level_overall(artie_db, tolerance):
    rows = checked(artie_db, "amazon-en-US", "google-en-US", tolerance)
    assert list(rows.subgroup[rows.verdict == "fail"]) == ["accent=england"]


def test_harm_in_a_pair_of_items_fails_though_each_item_gains():
    random = np.random.default_rng(0)
    corpus = Corpus.draw(random, 20_000, 500)
    hurt = (corpus.values["duration"] == 0) & (corpus.values["rate"] == 0)
    old, new = random.random((2, 20_000)) < [np.full(20_000, 0.3), np.where(hurt, 0.45, 0.1)]
    overall, groups = gate(corpus, old, new)
    assert (overall, groups["duration=0, rate=0"]) == ("fail", "fail")
    assert groups["(all)"] == groups["duration=0"] == groups["rate=0"] == "pass"


def test_a_few_agreeing_utterances_are_no_evidence():
    old, new = np.arange(100) < 1, np.zeros(100)
    assert gate(Corpus(np.arange(100), {}), old, new)[0] == "inconclusive"


def test_one_speaker_is_no_evidence_unless_the_model_is_a_copy():
    corpus, old = Corpus(np.zeros(1000, int), {}), np.arange(1000) < 500
    assert gate(corpus, old, np.zeros(1000))[0] == "inconclusive"
    assert gate(corpus, old, old, 0)[0] == "pass"
