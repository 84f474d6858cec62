"""The findings on real data, against the paper, the miner and a bootstrap."""

import duckdb
import numpy as np
import pandas as pd
import pytest

from factories import query
from misheard_analysis.statistics.reading import read_study
from misheard_analysis.statistics.tables import statistics_table

PAPERS_WORST = "ageRange=22-40, gender=male, location=none, speed_rate_word=high, total_silence=high"
AMAZON_TO_GOOGLE = "model_from = 'amazon-en-US' and model_to = 'google-en-US'"


@pytest.mark.parametrize(("model", "accuracy"), [("wav2vec2-base", 0.6050), ("wav2vec2-large", 0.7479)])
def test_the_papers_worst_subgroup_is_a_lead(fsc_db, model, accuracy):
    [row] = query(fsc_db, "from findings where model = ? and subgroup = ?", model, PAPERS_WORST).itertuples()
    assert not row.is_significant
    assert row.reason == "116 of 119 utterances are one speaker"
    assert row.metric_value == pytest.approx(accuracy, abs=5e-5)
    assert row.top_speaker_share == 116 / 119
    assert np.isnan([row.ci_low, row.ci_high]).all()
    assert row.further_speakers > 0


def test_ten_speakers_cannot_settle_a_regression(fsc_db):
    pair = "model_from = 'wav2vec2-base' and model_to = 'wav2vec2-large'"
    hurt = query(fsc_db, f"from gain_findings where {pair} and improvement < 0 order by rank")
    assert not hurt.is_significant.any()
    assert hurt.subgroup[0] == "action=activate, gender=male, speed_rate_word=low"
    assert hurt.reason[0] == "only 4 speakers"


def test_the_list_is_short_ranked_and_gives_each_lead_a_reason(fsc_db):
    for _, rows in query(fsc_db, "from findings").groupby("model"):
        assert list(rows["rank"]) == list(range(1, len(rows) + 1))
        assert len(rows) <= 15
        assert rows.is_significant.is_monotonic_decreasing
        assert (rows.divergence < 0).all()
        assert rows.groupby("is_significant").potential.is_monotonic_decreasing.all()
        np.testing.assert_allclose(rows.potential, -rows.divergence * rows.support)
        assert (rows.is_significant == (rows.p_adjusted <= 0.05)).all()
        assert rows[~rows.is_significant][["reason", "further_speakers"]].notna().all(axis=None)


def test_artie_overall(artie_db):
    [row] = query(artie_db, f"from model_gain where {AMAZON_TO_GOOGLE}").itertuples()
    assert row.gain == pytest.approx(0.0069, abs=1e-4)
    assert (row.ci_low, row.ci_high) == pytest.approx((-0.005, 0.019), abs=0.001)
    assert row.n_speakers == 969


def test_artie_accents(artie_db):
    sql = f"select subgroup, gain from gain_findings where {AMAZON_TO_GOOGLE} and is_significant"
    expected = {"accent=england": 0.080, "accent=indian": -0.057}
    assert dict(query(artie_db, sql).to_numpy()) == pytest.approx(expected, abs=5e-4)
    leads = query(artie_db, f"from gain_coverage where {AMAZON_TO_GOOGLE} and is_lead")
    assert leads[["subgroup", "n_speakers", "reason"]].to_numpy().tolist() == [
        ["accent=australia", 12, "only 12 speakers"]
    ]


def test_changed_utterances_match_a_join(artie_db):
    joined = """
        select
            old.model as model_from, new.model as model_to,
            count(*) filter (old.numerator > 0 and new.numerator = 0) as n_fixed,
            count(*) filter (old.numerator = 0 and new.numerator > 0) as n_broken,
            count(*) filter (new.numerator < old.numerator) as n_better,
            count(*) filter (new.numerator > old.numerator) as n_worse
        from utterance_scores as old join utterance_scores as new using (utterance_id, metric)
        where old.model != new.model group by all order by all
    """
    expected = query(artie_db, joined)
    assert len(expected) == 72
    stored = query(artie_db, f"select {', '.join(expected.columns)} from model_gain order by all")
    pd.testing.assert_frame_equal(stored, expected)


def test_speakers_and_error_shares_match_a_recount(artie_db):
    recount = """
        with by_speaker as (
            select model, attribute, attribute_value, speaker, count(*) as n, sum(numerator) as errors
            from utterance_scores
            join utterance_items using (utterance_id) join utterances using (utterance_id)
            group by all
        )
        select
            model, attribute, attribute_value, count(*) as n_speakers, max(n) / sum(n) as top_speaker_share,
            sum(errors) / sum(sum(errors)) over (partition by model, attribute) as error_share
        from by_speaker group by model, attribute, attribute_value order by 1, 2, 3
    """
    expected = query(artie_db, recount)
    stored = query(artie_db, f"select {', '.join(expected.columns)} from coverage order by 1, 2, 3")
    pd.testing.assert_frame_equal(stored, expected)


@pytest.mark.parametrize("accent", ["us", "indian", "england", "NA"])
def test_intervals_agree_with_a_speaker_bootstrap(artie_db, accent):
    sql = """
        select model, speaker, attribute_value = ? as inside, numerator, denominator
        from utterance_scores join utterance_items using (utterance_id) join utterances using (utterance_id)
        where attribute = 'accent' and model in ('amazon-en-US', 'google-en-US')
    """
    scores = query(artie_db, sql, accent)
    speakers = np.sort(scores.speaker.unique())
    draws = np.random.default_rng(0).multinomial(len(speakers), np.ones(len(speakers)) / len(speakers), 2000)

    def resampled(rows):
        sums = rows.groupby("speaker")[["numerator", "denominator"]].sum().reindex(speakers, fill_value=0)
        return (draws @ sums.numerator.to_numpy()) / (draws @ sums.denominator.to_numpy())

    old, new = (scores[scores.model == model] for model in ("amazon-en-US", "google-en-US"))
    group = f"subgroup = 'accent={accent}'"
    for rows, bootstrap in {
        f"coverage where model = 'amazon-en-US' and {group}": resampled(old[old.inside]) - resampled(old),
        f"gain_coverage where {AMAZON_TO_GOOGLE} and {group}": (
            resampled(new[new.inside]) - resampled(old[old.inside])
        ),
        f"model_gain where {AMAZON_TO_GOOGLE}": resampled(new) - resampled(old),
        "(select value_low as ci_low, value_high as ci_high, * from model_performance)"
        " where model = 'amazon-en-US'": resampled(old),
    }.items():
        [ours] = query(artie_db, f"select ci_low, ci_high from {rows}").to_numpy()
        theirs = np.quantile(bootstrap, [0.025, 0.975])
        # Ours may be the wider, where the group's own variance is under the whole set's.
        assert 0.95 < np.ptp(ours) / np.ptp(theirs) < 1.25, rows
        assert abs(ours.mean() - theirs.mean()) < 0.06 * np.ptp(theirs), rows


@pytest.mark.parametrize("study", ["fsc_db", "artie_db"])
def test_results_repeat_exactly_in_any_row_order(request, study):
    with duckdb.connect(request.getfixturevalue(study), read_only=True) as connection:
        connection.execute("""
            create temporary table shuffled as
            select utterance_index, row_number() over (order by md5(utterance_id)) - 1 as moved
            from raw.utterances
        """)

        def moved(name):
            renumbered = "* exclude (moved) replace (moved as utterance_index)"
            return connection.sql(f"select {renumbered} from {name} join shuffled using (utterance_index)")

        study = read_study(
            series=connection.table("intermediate.int_series"),
            scores=moved("intermediate.int_scores"),
            items=connection.table("intermediate.int_items"),
            utterance_items=moved("intermediate.int_utterance_items"),
            utterance_attributes=moved("raw.utterance_attributes"),
            utterances=moved("raw.utterances"),
        )
        again = statistics_table(
            study,
            watched=connection.table("intermediate.int_watched"),
            subgroups=connection.sql("from intermediate.int_frequent_itemsets order by hash(item_ids)"),
            min_count=connection.sql("select min_count from raw.study").fetchall()[0][0],
        )
        stored = connection.table("intermediate.int_statistics").to_arrow_table()
    row_numbers = ["top_utterance_index", "top_unit_utterances"]
    assert again.drop_columns(row_numbers).to_pylist() == stored.drop_columns(row_numbers).to_pylist()
