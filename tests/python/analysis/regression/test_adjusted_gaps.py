"""Adjusted gaps and partly pooled values, on generated arrays."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from benchmarks.gaps import MixUp, fitted, pooling_gains
from misheard_analysis.statistics.regression.estimates import Doubt
from misheard_analysis.statistics.regression.levels import MAX_FITTED_ITEMS

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def corpus(n=6000, n_speakers=200, seed=0):
    """Phones triple the error rate. Accent 1 is mostly on the phone, and does no harm."""
    random = np.random.default_rng(seed)
    speaker = random.integers(n_speakers, size=n)
    accent = random.integers(3, size=n_speakers)[speaker]
    table = pd.DataFrame({"speaker": speaker, "accent": accent, "words": 1.0 + random.poisson(8, n)})
    table["mic"] = random.random(n) < np.where(accent == 1, 0.85, 0.15)
    table["room"] = random.integers(4, size=n)
    skill = random.lognormal(0, 0.3, n_speakers)[speaker]
    table["errors"] = random.poisson(table.words * skill * np.where(table.mic, 0.3, 0.1)) * 1.0
    return table


def gaps(table, *names, measures=(), kind="wer", **units):
    """A row for each attribute and value, with its plain figures too."""
    numbers = {names.index(name): values for name, values in dict(measures).items()}
    terms = table.speaker.to_numpy(), table.errors.to_numpy(), table.words.to_numpy()
    found = fitted([table[name] for name in names], *terms, kind=kind, numbers=numbers, units=units)
    sums = pd.concat({name: table.groupby(table[name] * 1)[["errors", "words"]].sum() for name in names})
    rows = pd.DataFrame(vars(found), sums.index).assign(value=sums.errors / sums.words)
    return rows.assign(divergence=rows.value - table.errors.sum() / (table.words.sum() or np.nan))


def holds(row, truth):
    return row.ci_low <= truth <= row.ci_high


@pytest.mark.parametrize("seed", range(3))
def test_each_gap_is_a_contrast_of_a_regression_by_statsmodels(seed):
    table, names = corpus(seed=seed), ["accent", "mic", "room"]
    columns = pd.get_dummies((table[names] * 1).astype(str), drop_first=True).assign(one=1) * 1.0
    fit = sm.WLS(table.errors / table.words, columns, table.words).fit(
        cov_type="cluster", cov_kwds={"groups": table.speaker}
    )
    shares = np.average(columns, axis=0, weights=table.words)
    for (name, value), row in gaps(table, *names).iterrows():
        expected = fit.t_test(
            (columns.columns == f"{name}_{value}") - shares * columns.columns.str.startswith(name)
        )
        assert row.adjusted_divergence == pytest.approx(expected.effect.item(), abs=1e-7)
        if name != "mic":  # whose gap also varies with its share, as the next test has it
            assert 0.9 < (row.ci_high - row.ci_low) / (2 * 1.96 * expected.sd.item()) < 1.15


def test_an_interval_is_as_wide_as_a_bootstrap_of_speakers():
    table, random = corpus(), np.random.default_rng(0)
    columns = np.column_stack([table.mic, pd.get_dummies(table.accent)]) * 1.0
    drawn = []
    for counts in random.multinomial(200, [1 / 200] * 200, 400):
        weights = table.words * counts[table.speaker]
        slope = sm.WLS(table.errors / table.words, columns, weights).fit().params.iloc[0]
        drawn.append(slope * np.average(~table.mic, weights=weights))
    row = gaps(table, "accent", "mic").loc["mic", 1]
    assert row.ci_high - row.ci_low == pytest.approx(2 * 1.96 * np.std(drawn), rel=0.12)


def test_the_gaps_are_close_to_those_of_a_poisson_regression():
    table = corpus()
    columns = pd.get_dummies(table[["mic", "accent"]].astype(str), drop_first=True).assign(one=1) * 1.0
    fit = sm.GLM(table.errors, columns, sm.families.Poisson(), exposure=table.words).fit()
    on_phones = np.average(fit.predict(columns.assign(mic_True=1.0)), weights=table.words)
    found = gaps(table, "accent", "mic")
    expected = on_phones - table.errors.sum() / table.words.sum()
    assert found.adjusted_divergence["mic", 1] == pytest.approx(expected, rel=0.05)
    assert found.divergence["accent", 1] > 0.07
    assert holds(found.loc["accent", 1], 0)


@pytest.mark.parametrize("n_values", [2, 107, 3 * MAX_FITTED_ITEMS])
def test_a_lone_attribute_keeps_its_divergence(n_values):
    table = corpus()
    table["value"] = table.index % n_values if n_values > 200 else table.speaker % n_values
    table.loc[:99, "words"] = 0  # with errors all the same
    table.loc[table.index[-500:], ["words", "errors"]] = 0  # not covered
    found = gaps(table, "value")
    assert found.adjusted_divergence.to_numpy() == pytest.approx(found.divergence.to_numpy(), abs=1e-6)
    assert found.shrunk_value.notna().all()


def test_independent_attributes_keep_their_divergences():
    table = corpus().assign(words=10.0, one=np.arange(6000) % 2, other=np.arange(6000) % 3)
    found = gaps(table, "one", "other")
    assert found.adjusted_divergence.to_numpy() == pytest.approx(found.divergence.to_numpy(), abs=1e-8)


def test_an_item_without_words_has_no_gap_and_spoils_no_other():
    table = corpus()
    table.loc[:49, ["words", "room"]] = 0, 9
    found = gaps(table, "accent", "mic", "room")
    assert found.doubt["room", 9] == Doubt.NO_VALUE
    before = gaps(table[50:], "accent", "mic", "room").adjusted_divergence
    assert (found.adjusted_divergence - before).abs().max() < 0.003


def test_a_nested_accent_is_compared_within_its_country():
    table = corpus().assign(accent=lambda t: t.speaker % 7, country=lambda t: t.speaker % 7 // 2)
    table["errors"] += table.words * (0.2 * (table.country == 1) + 0.1 * (table.accent == 0))
    found = gaps(table, "accent", "country", "mic")
    assert found.ci_low["accent", 0] > 0
    assert found.divergence["accent", 2] > 0.1
    assert holds(found.loc["accent", 2], 0)
    inseparable = found[found.doubt == Doubt.INSEPARABLE]
    assert list(inseparable.index) == [("accent", 6), *(("country", value) for value in range(4))]
    assert list(inseparable.closest_attribute) == [1, 0, 0, 0, 0]
    assert inseparable.adjusted_divergence.isna().all()


def test_a_copy_blanks_its_twin_and_changes_nothing_else():
    table = corpus().assign(copy=lambda t: ~t.mic)
    found, before = gaps(table, "accent", "mic", "copy"), gaps(table, "accent", "mic")
    assert (found.doubt[["mic", "copy"]] == Doubt.INSEPARABLE).all()
    pd.testing.assert_frame_equal(found.loc["accent"], before.loc["accent"], atol=1e-6)


def test_a_steady_effect_does_not_leak_through_its_bins():
    table, random = corpus(40_000), np.random.default_rng(0)
    seconds = random.normal(size=len(table))
    table["length"] = pd.qcut(seconds, 3, labels=False)
    table["idle"] = seconds + random.normal(size=len(table)) > 0
    table["errors"] = random.poisson(table.words * 0.2 * np.exp(0.4 * seconds)) * 1.0
    coarse, fine = (gaps(table, "idle", "length", measures=m) for m in ({}, {"length": seconds}))
    assert coarse.ci_low["idle", 1] > 0.005
    assert abs(fine.adjusted_divergence["idle", 1]) < coarse.adjusted_divergence["idle", 1] / 3
    assert fine.adjusted_divergence["length", 2] == pytest.approx(fine.divergence["length", 2], rel=0.05)


@pytest.mark.parametrize("is_perfect", ["room == 0", "room >= 0"])
def test_a_group_without_errors_has_an_interval(is_perfect):
    table = corpus()
    table.loc[table.eval(is_perfect), "errors"] = 0
    row = gaps(table, "accent", "mic", "room").loc["room", 0]
    assert (
        row.divergence - 1e-12 <= row.ci_low <= row.adjusted_divergence < row.ci_high < row.divergence + 0.03
    )


@pytest.mark.parametrize("n_speakers", [1, 2])
def test_too_few_speakers_give_an_estimate_without_an_interval(n_speakers):
    table = corpus().assign(few=lambda t: t.speaker < n_speakers)
    for found in (gaps(table, "few", "mic").loc[[("few", 1)]], gaps(table[table.few], "mic", "room")):
        assert (found.doubt == Doubt.FEW_SPEAKERS).all()
        assert found.ci_low.isna().all()
        assert found.adjusted_divergence.notna().all()


def test_speakers_of_one_recording_are_not_independent():
    table = corpus().assign(call=lambda t: t.speaker // 10, vendor=lambda t: t.speaker // 10 % 2)
    table["errors"] *= np.random.default_rng(0).lognormal(0, 0.6, 20)[table.call]
    table["broken"] = table.call == 0
    alone, together = (
        gaps(table, "vendor", "broken", **u) for u in ({}, {"recording": table.call.to_numpy()})
    )
    assert (together.ci_high - together.ci_low)["vendor", 1] > 2 * (alone.ci_high - alone.ci_low)["vendor", 1]
    assert (alone.doubt["broken", 1], together.doubt["broken", 1]) == (Doubt.NONE, Doubt.FEW_RECORDINGS)


def read_aloud(n_prompts, seed=0):
    """Speakers and prompts both vary. `topic` is the prompt's, and `match` depends on both."""
    table, random = corpus(seed=seed), np.random.default_rng([1, seed])
    table["prompt"] = random.integers(n_prompts, size=len(table))
    table["topic"] = table.prompt % 2
    table["match"] = (table.prompt % 3 == 0) | (table.speaker % 3 == 0)
    table["errors"] = random.poisson(table.errors * random.lognormal(0, 0.4, n_prompts)[table.prompt]) * 1.0
    return table


@pytest.mark.parametrize("n_prompts", [150, 2500])
def test_intervals_match_the_two_way_cluster_errors_of_statsmodels(n_prompts):
    table, names = read_aloud(n_prompts), ["topic", "match", "accent"]
    columns = pd.get_dummies((table[names] * 1).astype(str), drop_first=True).assign(one=1) * 1.0
    fit = sm.WLS(table.errors / table.words, columns, table.words).fit(
        cov_type="cluster", cov_kwds={"groups": table[["speaker", "prompt"]].to_numpy()}
    )
    found = gaps(table, *names, prompt=table.prompt.to_numpy())
    for name in ("topic", "match"):
        expected = fit.bse[f"{name}_1"] * np.average(table[name] == 0, weights=table.words)
        assert 0.95 < (found.ci_high - found.ci_low)[name, 1] / (2 * 1.96 * expected) < 1.15


@pytest.mark.parametrize("n_prompts", [2, 10])
def test_a_handful_of_prompts_leaves_the_gaps_of_speakers_but_not_their_own(n_prompts):
    table = read_aloud(n_prompts)
    names = "accent", "mic", "prompt"
    alone, found = gaps(table, *names), gaps(table, *names, prompt=table.prompt.to_numpy())
    assert (found.doubt["prompt"] == Doubt.FEW_PROMPTS).all()
    assert ((found.ci_high - found.ci_low) / (alone.ci_high - alone.ci_low))["accent"].between(1, 1.5).all()


def test_a_mean_follows_its_units():
    table = corpus().assign(words=1.0)
    moved = table.assign(errors=table.errors * -1e6 + 1e9)
    found, scaled = (gaps(each, "accent", "mic", kind="mean") for each in (table, moved))
    assert scaled.ci_low.to_numpy() == pytest.approx(-1e6 * found.ci_high.to_numpy())
    assert scaled.shrunk_value.to_numpy() == pytest.approx(1e9 - 1e6 * found.shrunk_value.to_numpy())


@pytest.mark.parametrize("n_speakers", [40, 3000])
def test_the_order_of_the_rows_changes_nothing(n_speakers):
    table = corpus(n_speakers=n_speakers).assign(town=lambda t: t.speaker % 700)
    table["length"] = table.words > 9
    one, other = (
        gaps(each, "town", "mic", "length", measures={"length": each.words.to_numpy()})
        for each in (table, table.sample(frac=1, random_state=0))
    )
    pd.testing.assert_frame_equal(one, other, atol=1e-7)


@pytest.mark.parametrize("seed", range(60))
def test_any_small_study_gives_sound_figures_or_a_reason(seed):
    random = np.random.default_rng(seed)
    n = int(random.choice([2, 5, 30, 300]))
    table = pd.DataFrame({name: random.integers(random.choice([2, 4, n]), size=n) for name in "abc"})
    table["speaker"] = random.integers(random.choice([1, 3, 20, 10**9]), size=n)
    table["words"] = random.poisson(random.choice([0, 0.5, 8]), n) * 1.0
    table["errors"] = random.poisson(random.choice([0, 0.1, 3]), n) * 1.0
    is_estimate = seed % 3 == 0
    if is_estimate:  # corrections give terms of either sign
        table[["words", "errors"]] += random.normal(0, 3, (n, 2))
    measures = {"a": np.where(table.a == 0, np.nan, table.a + random.random(n))}
    units = {"recording": table.c.to_numpy(), "prompt": table.b.to_numpy()}
    found = gaps(table, *"abc", measures=measures, kind="estimated_wer" if is_estimate else "wer", **units)
    assert (found.ci_low.notna() == (found.doubt == Doubt.NONE)).all()
    assert (found.adjusted_divergence.notna() == (found.doubt < Doubt.INSEPARABLE)).all()
    assert (found.shrunk_value.notna() == (found.doubt != Doubt.NO_VALUE)).all()
    assert all(holds(row, row.adjusted_divergence) for row in found.dropna().itertuples())


@pytest.mark.parametrize(
    "case",
    [MixUp(40, "speakers", "WER"), MixUp(200, "utterances", "error rate"), MixUp(100, "prompts", "WER", 60)],
    ids=str,
)
def test_the_idle_attribute_is_cleared_and_the_harmful_one_keeps_its_gap(case):
    rates = case.rates(100)
    assert rates["idle's plain gap"] > 0.5
    assert rates["idle holds 0"] >= 0.93
    assert rates["gap kept"] == pytest.approx(1, abs=0.15)


def test_pooling_moves_small_groups_toward_their_country_and_leaves_large_ones():
    table = corpus(12_000, 400)
    table["accent"] = np.where(table.speaker < 200, table.speaker % 2, table.speaker)
    table["country"] = table.speaker % 2
    table["errors"] += 0.3 * table.words * table.country
    found = gaps(table, "accent", "country")
    accents = found.loc["accent"]
    truth = found.value["country"].to_numpy()[accents.index % 2]
    assert ((accents.shrunk_value - truth) ** 2).sum() < ((accents.value - truth) ** 2).sum() / 3
    assert accents.shrunk_value[:2].to_numpy() == pytest.approx(accents.value[:2].to_numpy(), abs=0.002)


def test_pooling_does_not_hide_one_bad_accent_among_many():
    table = corpus(12_000, 600).assign(accent=lambda t: t.speaker % 60)
    table["errors"] += 0.3 * table.words * (table.accent == 0)
    row = gaps(table, "accent", "mic").loc["accent", 0]
    assert row.value - row.shrunk_value < 0.25 * row.divergence


def test_pooled_values_predict_new_speakers_of_small_accents(shared_db, real_data):
    db = shared_db("afrispeech", lambda folder: real_data / "afrispeech" / "study.yml")
    gains = pooling_gains(db, n_splits=10).mean()
    assert gains["by accent"] > 1.5
    assert gains["by word"] > 1.7
