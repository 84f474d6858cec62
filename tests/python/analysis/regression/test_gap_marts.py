"""`adjusted_gaps`, `mixed_up_with` and `compare_subgroups`, in the warehouse of a generated study."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from factories import query, write_study


@pytest.fixture(scope="module")
def table():
    """Phones do the harm. The northern accent is mostly on the phone, and mostly young."""
    random, n = np.random.default_rng(0), 6000
    speaker = random.integers(150, size=n)
    is_north = speaker % 3 == 0
    table = pd.DataFrame({"id": range(n), "speaker": speaker, "accent": np.where(is_north, "north", "south")})
    table["region"] = table.accent + "ern"
    table["mic"] = np.where(random.random(n) < np.where(is_north, 0.8, 0.1), "phone", "studio")
    table["age"] = np.where(random.random(n) < np.where(is_north, 0.95, 0.1), "young", "old")
    table["room"] = np.where(speaker < 2, "hall", random.choice(["car", "home"], n))
    table["seconds"] = random.gamma(4, 1, n).round(2)
    table["call"] = np.where(speaker < 12, "call 0", table.speaker.astype(str))
    table["site"] = np.where(speaker < 12, "lab", "field")
    chances = np.where(table.mic == "phone", 0.3, 0.1) * random.lognormal(0, 0.3, 150)[speaker]
    table["old"] = (random.random(n) > chances).astype(int)
    table["perfect"] = 1
    table["sentence"] = random.integers(120, size=n)
    table["topic"] = np.where(table.sentence % 2, "news", "sport")
    table["reader"] = (random.random(n) > random.beta(1, 3, 120)[table.sentence]).astype(int)
    return table


@pytest.fixture(scope="module")
def db(shared_db, table):
    units = {"speaker": "speaker", "recording": "call", "prompt": "sentence"}
    settings = {
        "utterances": {"path": "utterances.csv", "id": "id", **units},
        "models": {name: {"correct": name} for name in ("old", "perfect", "reader")},
        "attributes": ["accent", "region", "mic", "age", "room", "seconds", "site", "topic"],
        "min_support": 0.01,
    }
    return shared_db("mixed_up", lambda folder: write_study(folder, table, **settings))


def compared(db, one, other, model="old"):
    return query(db, "from compare_subgroups(?, ?, ?)", model, one, other).iloc[0]


def test_every_item_has_a_gap_or_a_reason(db):
    found = query(db, "from adjusted_gaps where model = 'old'").set_index("subgroup")
    assert len(found) == len(query(db, "from items"))
    assert found.reason.dropna().to_dict() == {
        **dict.fromkeys(["accent=north", "accent=south"], "it cannot be told apart from region"),
        **dict.fromkeys(["region=northern", "region=southern"], "it cannot be told apart from accent"),
        **dict.fromkeys(["site=lab", "site=field"], "too few recordings"),
        "room=hall": "too few speakers",
    }
    young, phone = found.loc["age=young"], found.loc["mic=phone"]
    assert young.divergence < young.ci_low < 0 < young.ci_high
    assert phone.ci_low < phone.divergence < phone.ci_high < 0


def test_what_matters_for_the_model_is_named_first(db, table):
    found = query(db, "from mixed_up_with('old', 'accent=north')").set_index("item")
    assert list(found.index) == ["region=northern", "mic=phone", "age=young"]
    inside, on_phone = table.accent == "north", table.mic == "phone"
    assert found.share_inside["mic=phone"] == pytest.approx(on_phone[inside].mean())
    assert found.share_outside["mic=phone"] == pytest.approx(on_phone[~inside].mean())
    alone, both = (
        sm.OLS(table.old, sm.add_constant(np.column_stack(columns) * 1.0)).fit().params.iloc[1]
        for columns in ([inside], [inside, on_phone])
    )
    assert found.explained_divergence["mic=phone"] == pytest.approx((alone - both) * (1 - inside.mean()))
    assert np.isnan(found.explained_divergence["region=northern"])


def test_a_group_is_not_mixed_up_with_its_own_items(db):
    label = "mic=phone, age=young"
    (subgroup_id,) = query(
        db, "select subgroup_id from subgroups where subgroup = 'age=young, mic=phone'"
    ).subgroup_id
    for name in (label, subgroup_id):
        assert set(query(db, "from mixed_up_with('old', ?)", name).attribute) == {"accent", "region"}
    assert query(db, "from mixed_up_with('old', '(all)')").empty


@pytest.mark.parametrize(
    ("one", "other"),
    [("accent=north", "accent=south"), ("mic=phone", "mic=studio"), ("mic=phone", "age=young")],
)
def test_a_comparison_matches_statsmodels(db, table, one, other):
    sides = [table[table[name] == value] for name, value in (label.split("=") for label in (one, other))]
    stacked = pd.concat([sides[0].assign(is_first=1.0), sides[1].assign(is_first=0.0)], ignore_index=True)
    row = compared(db, one, other)
    assert (row.n_speakers, row.other_speakers) == tuple(side.speaker.nunique() for side in sides)
    for family, (estimate, low, high) in [
        (sm.families.Gaussian(), row[["difference", "ci_low", "ci_high"]]),
        (sm.families.Poisson(), np.log(row[["ratio", "ratio_low", "ratio_high"]].astype(float))),
    ]:
        model = sm.GLM(stacked.old, sm.add_constant(stacked.is_first), family)
        fits = [
            model.fit(cov_type="cluster", cov_kwds={"groups": pd.factorize(stacked[unit])[0]})
            for unit in ("speaker", "call")
        ]
        assert estimate == pytest.approx(fits[0].params.is_first)
        assert 1 <= (high - low) / (2 * 1.96 * max(fit.bse.is_first for fit in fits)) < 1.1


def test_readings_of_one_sentence_are_not_independent(db, table):
    fit = sm.OLS(table.reader, sm.add_constant((table.topic == "news") * 1.0)).fit(
        cov_type="cluster", cov_kwds={"groups": table[["speaker", "sentence"]].to_numpy()}
    )
    row = compared(db, "topic=news", "topic=sport", "reader")
    gap = query(db, "from adjusted_gaps where model = 'reader' and subgroup = 'topic=news'").iloc[0]
    widths = row.ci_high - row.ci_low, (gap.ci_high - gap.ci_low) / (table.topic == "sport").mean()
    assert widths == pytest.approx([2 * 1.96 * fit.bse.topic] * 2, rel=0.08)


def test_a_comparison_says_what_it_cannot_know(db):
    for label, reason in [("room=hall", "too few speakers"), ("site=lab", "too few recordings")]:
        row = compared(db, label, "room=car")
        assert row.reason == reason
        assert row[["ci_low", "ratio_low"]].isna().all()
    flawless = compared(db, "mic=phone", "mic=studio", "perfect")
    assert flawless.ci_low < flawless.difference == 0 < flawless.ci_high
    assert query(db, "from compare_subgroups('old', 'mic=phone', 'mic=none')").empty
