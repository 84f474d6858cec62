"""The statistics on generated data, against brute force and in awkward shapes."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks.simulated import Corpus, searched, statistics
from misheard_analysis.statistics.contrasts import make_contrasts
from misheard_analysis.statistics.series import Measures, Series
from misheard_analysis.statistics.significance import run_tests
from misheard_analysis.statistics.summing.bit_sums import bit_sums
from misheard_analysis.statistics.summing.product_sums import product_sums

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
ERRORS = "sentence_error_rate"


@pytest.fixture
def random():
    return np.random.default_rng(0)


def corpus_of(random, n=2000, speakers=100, attributes=("gender", "accent", "noise", "duration")):
    drawn = Corpus.draw(random, n, speakers)
    return Corpus(drawn.speakers, {name: drawn.values[name] for name in attributes})


def per_utterance(*numerators):
    return [(np.asarray(column, float), np.ones(len(column))) for column in numerators]


def sample_of(corpus, *columns):
    measures = Measures()
    for column in columns:
        measures.position(np.asarray(column, float))
    return searched(corpus, measures).sample


def listed(corpus, rows, which="is_significant"):
    labels = [[corpus.items[item - 1] for item in items] for items in corpus.subgroups]
    found = rows[rows.role == "finding"].query(which)
    return [dict(labels[int(index)]) for index in found.subgroup_index]


@pytest.mark.parametrize("block_sums", [bit_sums, product_sums])
@pytest.mark.parametrize(("n", "speakers"), [(70, 3), (900, None), (120_000, 30)])
def test_block_sums_match_brute_force(random, block_sums, n, speakers):
    corpus = corpus_of(random, n, speakers)
    columns = [np.ones(n), random.random(n) < 0.9, random.poisson(3, n), np.arange(n) % 99 == 0, np.zeros(n)]
    columns += [random.normal(size=n)] if block_sums is product_sums and speakers != 3 else []
    sample = sample_of(corpus, *columns)
    block = np.empty(n, int)
    block[sample.original_rows] = np.searchsorted(sample.block_starts, np.arange(n), side="right") - 1
    assert pd.Series(block).groupby(corpus.speakers).nunique().max() == 1
    members, seen = list(corpus.subgroups.values()), []
    for indexes, sums in block_sums(sample, corpus.padded_subgroups, 37):
        seen += list(indexes)
        for index, actual in zip(indexes, sums.transpose(2, 0, 1), strict=True):
            rows = members[index]
            expected = [np.bincount(block[rows], column[rows], sums.shape[1]) for column in columns]
            np.testing.assert_allclose(actual, expected, atol=1e-9)
    assert sorted(seen) == list(range(len(members)))


def test_adjusted_p_values_match_every_flip_by_brute_force(random):
    corpus = corpus_of(random, 1500, 9)
    old, new = random.random((2, 1500)) < [np.full(1500, 0.2), 0.2 + 0.2 * corpus.values["noise"]]
    sample = sample_of(corpus, np.ones(1500), old, new)
    first, second = (Series(number, 1, ERRORS, -1, number, 0) for number in (1, 2))
    [contrast] = make_contrasts(sample, [(second, first)])
    _, [test] = run_tests(sample, corpus.padded_subgroups, [contrast])
    flips = np.array(list(product([1, -1], repeat=9)))
    observed, flipped = [], []
    for rows in corpus.subgroups.values():
        pulls = np.bincount(corpus.speakers[rows], 1.0 * new[rows] - old[rows], 9) / len(rows)
        shares = np.bincount(corpus.speakers[rows]) / len(rows)
        expected = contrast.within / len(rows) + contrast.between * shares @ shares
        variance = 0.75 * pulls @ pulls + 0.25 * expected
        margin = 1 + 0.5 * abs(contrast.skew) * (contrast.skew * pulls.sum() < 0)
        observed.append(abs(pulls.sum()) / max(variance, expected) ** 0.5 / margin)
        flipped.append(flips @ pulls / variance**0.5)
    kinds = np.clip([len(items) - 1 for items in corpus.subgroups], 0, 2)
    maxima = [np.sort(np.array(flipped)[kinds == kind].max(axis=0)) for kind in range(3)]
    tails = 0.025 * np.array([0.55, 0.21, 0.08]) / 0.84
    thresholds = np.array([each[int((1 - tail) * 511)] for each, tail in zip(maxima, tails, strict=True)])[
        kinds
    ]
    null = np.max(np.abs(flipped) / thresholds[:, None], axis=0)
    p_values = np.array([np.mean(null >= value * (1 - 1e-5)) for value in observed / thresholds])
    assert p_values.min() < 0.05 < p_values.max()
    np.testing.assert_allclose(test.p_adjusted(np.arange(len(observed))), p_values)
    assert (test.is_significant() == (p_values <= 0.05)).all()


def test_equal_speakers_give_the_paired_t_interval(random):
    corpus = Corpus(np.repeat(np.arange(12), 30), {})
    old, new = random.normal(size=(2, 360)) + random.normal(size=(2, 12))[:, corpus.speakers]
    gain = statistics(corpus, per_utterance(old, new), "mean").query("role == 'overall'").iloc[-1]
    expected = stats.ttest_rel(new.reshape(12, 30).mean(1), old.reshape(12, 30).mean(1)).confidence_interval()
    assert (gain.ci_low, gain.ci_high) == pytest.approx(tuple(expected), rel=1e-3)


def test_two_weaknesses_are_listed_once_each_under_their_shortest_names(random):
    corpus = Corpus.draw(random, 30_000, 600)
    values = corpus.values
    chance = 0.1 + 0.2 * (values["accent"] == 2) + 0.25 * ((values["noise"] == 1) & (values["intent"] == 1))
    rows = statistics(corpus, per_utterance(random.random(30_000) < chance), ERRORS)
    assert sorted(listed(corpus, rows), key=len) == [{"accent": 2}, {"noise": 1, "intent": 1}]


def test_a_big_study_lists_no_echo_of_its_one_weakness(random):
    corpus = Corpus.draw(random, 200_000, None)
    corpus.values["rate"] = np.where(
        random.random(200_000) < 0.3, corpus.values["duration"], corpus.values["rate"]
    )
    chance = 0.1 + 0.2 * ((corpus.values["noise"] == 1) & (corpus.values["duration"] == 2))
    rows = statistics(corpus, per_utterance(*(random.random((4, 200_000)) < chance)), ERRORS)
    assert listed(corpus, rows, "is_significant and baseline_id.isna()") == [{"noise": 1, "duration": 2}] * 4


def test_a_change_for_everyone_is_one_finding_and_an_exception_is_another(random):
    corpus = corpus_of(random, 20_000, 400)
    chances = [np.full(20_000, 0.3), np.where(corpus.values["accent"] == 2, 0.4, 0.15)]
    rows = statistics(corpus, per_utterance(*(random.random((2, 20_000)) < chances)), ERRORS)
    assert listed(corpus, rows, "is_significant and baseline_id == 1 and effect > 0") == [{"accent": 2}]
    assert {} in listed(corpus, rows, "is_significant and baseline_id == 1 and effect < 0")


def test_one_bad_speaker_is_never_significant(random):
    corpus = corpus_of(random, 4000, 20)
    corpus.values["device"] = (corpus.speakers == 0) * 1
    rows = statistics(
        corpus, per_utterance(random.random(4000) < 0.05 + 0.8 * corpus.values["device"]), ERRORS
    )
    assert not rows.is_significant.any()
    assert {"device": 1} in listed(corpus, rows, "is_lead")


@pytest.mark.parametrize("speakers", [3, 10])
def test_a_change_in_two_speakers_is_never_significant(random, speakers):
    corpus = corpus_of(random, 2000, speakers, ["noise"])
    for _ in range(10):
        old = random.random(2000) < 0.1
        new = old | (corpus.speakers < 2) & (random.random(2000) < 0.3)
        gains = statistics(corpus, per_utterance(old, new), ERRORS).query("baseline_id == 1")
        assert gains.p_adjusted.min() == 0.5


def test_one_speaker_gives_no_interval_and_no_significance(random):
    corpus = corpus_of(random, 500, 1, ["noise", "duration"])
    rows = statistics(
        corpus, per_utterance(*(random.random((2, 500)) < 0.1 + 0.6 * corpus.values["noise"])), ERRORS
    )
    assert rows[["ci_low", "ci_high"]].isna().all(axis=None)
    assert not rows.is_significant.any()
    assert any("noise" in lead for lead in listed(corpus, rows, "is_lead"))


def test_two_speakers_who_happen_to_agree_give_a_wide_interval():
    corpus = Corpus(np.arange(600) // 300, {})
    [row] = statistics(corpus, per_utterance(np.arange(600) % 5 == 0), ERRORS).itertuples()
    independent = stats.binomtest(120, 600).proportion_ci()
    assert row.ci_low < independent.low < independent.high < row.ci_high


def test_one_utterance():
    rows = statistics(Corpus(np.zeros(1, int), {}), per_utterance([0], [1]), ERRORS)
    assert list(rows.effect) == [0, 0, 1]
    assert rows.ci_low.isna().all()


def test_all_right_against_all_wrong(random):
    corpus = corpus_of(random)
    rows = statistics(corpus, per_utterance(np.zeros(2000), np.ones(2000)), ERRORS)
    right, wrong, gain = rows[rows.role == "overall"].itertuples()
    exact = stats.binomtest(0, 2000).proportion_ci().high
    assert (right.ci_low, right.ci_high, wrong.ci_low) == pytest.approx((0, exact, 1 - exact), rel=0.01)
    assert (gain.effect, gain.n_broken, gain.n_fixed) == (1, 2000, 0)
    assert listed(corpus, rows) == [{}]
    assert listed(corpus, rows, "is_lead") == []


def test_groups_with_no_denominator_are_null_and_disturb_no_other(random):
    corpus = corpus_of(random)
    counted = corpus.values["noise"] == 1
    wrong = random.random(2000) < 0.1 + 0.4 * (corpus.values["duration"] == 0)
    rows = statistics(corpus, [(wrong & counted, counted), (np.zeros(2000), np.zeros(2000))], "wer")
    outside, everything = (rows.query("series_id == 1 and item_id == @item").iloc[0] for item in (7, 8))
    assert corpus.items[6] == ("noise", 0)
    assert outside[["metric_value", "effect", "ci_low", "p_adjusted"]].isna().all()
    assert (everything.effect, everything.p_adjusted) == (0, 1)
    assert listed(corpus, rows) == [{"duration": 0}]
    assert rows[rows.series_id == 2][["effect", "ci_low", "ci_high"]].isna().all(axis=None)


def test_insertions_against_empty_references_count_against_the_whole_set(random):
    corpus = corpus_of(random)
    spoken = corpus.values["noise"] == 0
    errors = np.where(spoken, random.random(2000) < 0.1, 2)
    quiet = statistics(corpus, [(errors, 4 * spoken)], "wer").query("item_id == 7").iloc[0]
    assert quiet.effect == pytest.approx(-2 * (~spoken).sum() / (4 * spoken.sum()))
    assert quiet.is_significant


def test_models_with_different_denominators(random):
    corpus = corpus_of(random, 8000)
    said = random.random((2, 8000)) < [[0.3], [0.7]]
    wrong = random.random((2, 8000)) < [np.full(8000, 0.2), 0.2 + 0.3 * (corpus.values["duration"] == 1)]
    rows = statistics(corpus, list(zip(wrong & said, said, strict=True)), "false_positive_rate")
    assert listed(corpus, rows, "is_significant and baseline_id == 1") == [{"duration": 1}]


@pytest.mark.parametrize(("scale", "offset"), [(1, -50), (1, 1e9), (1e-30, 0), (1e100, -1e101)])
def test_a_mean_has_the_same_evidence_in_any_unit(random, scale, offset):
    corpus = corpus_of(random)
    values = random.normal([0.5 * corpus.values["noise"], 0.6 * corpus.values["gender"]])
    plain, moved = (statistics(corpus, per_utterance(*v), "mean") for v in (values, values * scale + offset))
    assert {"noise": 1} in listed(corpus, plain)
    same = ["subgroup_index", "p_adjusted", "is_significant", "is_lead", "n_better"]
    pd.testing.assert_frame_equal(moved[same], plain[same])
    np.testing.assert_allclose(
        (moved.ci_high - moved.ci_low) / scale, plain.ci_high - plain.ci_low, rtol=1e-3
    )


def test_a_constant_rate_has_no_findings_from_rounding(random):
    corpus = corpus_of(random)
    words = random.gamma(3, 3, 2000)
    rows = statistics(corpus, [(words / 3, words), (words * 0.1 / 0.3, words)], "estimated_wer")
    assert not (rows.is_significant | rows.is_lead).any()


def test_negative_and_fractional_terms(random):
    corpus = corpus_of(random, 6000)
    words = random.normal(8, 6, 6000)
    errors = words * (0.02 + 0.3 * (corpus.values["duration"] == 2)) + random.normal(0, 3, (2, 6000))
    rows = statistics(corpus, [(column, words) for column in errors], "estimated_wer")
    assert (words < 0).any()
    assert listed(corpus, rows, "is_significant and series_id == 1") == [{"duration": 2}]
    items = rows.query("role == 'item' and n_speakers > 2")
    assert ((items.ci_low < items.effect) & (items.effect < items.ci_high)).all()
    assert rows.n_better.isna().all()


def test_an_attribute_with_thousands_of_values(random):
    corpus = corpus_of(random, 20_000, 3000, ["noise"])
    corpus.values["prompt"] = random.integers(2000, size=20_000)
    wrong = random.random(20_000) < 0.1
    items = statistics(corpus, per_utterance(wrong), ERRORS).query("role == 'item' and item_id > 2")
    expected = pd.DataFrame({"wrong": wrong, "speaker": corpus.speakers}).groupby(corpus.values["prompt"])
    np.testing.assert_allclose(items.metric_value, expected.wrong.mean())
    np.testing.assert_array_equal(items.n_speakers, expected.speaker.nunique())
    assert items.p_adjusted.isna().all()


def test_two_of_twenty_models_have_the_evidence_that_they_have_alone(random, monkeypatch):
    monkeypatch.setattr("misheard_analysis.statistics.analysis.STATISTICS_AT_ONCE", 500)  # in several rounds
    corpus = corpus_of(random, 600, 30, ["gender", "noise"])
    wrong = random.random((20, 600)) < 0.1 + 0.02 * np.arange(20)[:, None] * corpus.values["noise"]
    rows = statistics(corpus, per_utterance(*wrong), ERRORS)
    assert (rows.role == "overall").sum() == 20 + 190
    among = rows.query("series_id == 20 and baseline_id == 3").reset_index(drop=True)
    alone = statistics(corpus, per_utterance(wrong[2], wrong[19]), ERRORS).query("baseline_id == 1")
    assert among.is_significant.any()
    pd.testing.assert_frame_equal(
        among.assign(series_id=2, baseline_id=1), alone.reset_index(drop=True), check_dtype=False
    )


@pytest.mark.parametrize("n_speakers", [1, 2, 5])
def test_a_group_of_few_speakers_is_a_lead_however_bad(random, n_speakers):
    speakers = np.arange(1200) % 30
    corpus = Corpus(speakers, {"accent": (speakers < n_speakers).astype(int)})
    wrong = random.random(1200) < np.where(speakers < n_speakers, 0.97, 0.07)
    rows = statistics(corpus, per_utterance(wrong), ERRORS)
    assert not rows.is_significant.any()
    assert listed(corpus, rows, "is_lead") == [{"accent": 1}]
