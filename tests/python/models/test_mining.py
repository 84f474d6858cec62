"""Whole warehouses of seeded random studies, against brute force."""

import math
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import by_definition
from factories import built, items_by_subgroup, query, write_study

# Rows, support and longest subgroup. In floating point, 0.28 × 25 is just over 7.
SHAPES = [(25, 0.28, None), (90, 0.01, None), (300, 0.03, 2), (400, 0.05, None)]
METRICS = {"accuracy": 1, "recall(go)": 1, "mean(lag)": -1}
MODELS = ["old", "new"]


def random_table(n, random):
    table = pd.DataFrame(
        {
            "id": range(n),
            "seven": np.where(np.arange(n) < 7, "yes", "no"),
            "skewed": random.choice(
                ["a", "b", "NA", "none", "x, y=z", ""], n, p=[0.5, 0.2, 0.1, 0.1, 0.05, 0.05]
            ),
            "length": np.where(random.random(n) < 0.1, np.nan, random.integers(0, 30, n)),
            "coin": random.choice(["heads", "tails"], n),
            "intent": random.choice(["go", "stop"], n),
            "lag": random.lognormal(0, 1, n).round(3),
        }
    )
    table["twin"] = table.coin.where(random.random(n) > 0.05, "edge")
    for model in MODELS:
        table[model] = table.intent.where(random.random(n) > 0.3, "other")
    return table


def item_rows(table):
    edges = table.length.quantile([1 / 3, 2 / 3])
    bins = pd.cut(table.length, [-np.inf, *edges, np.inf], labels=["low", "medium", "high"]).astype(object)
    attributes = table[["seven", "skewed", "coin", "twin"]].assign(length=bins)
    return attributes.replace("", None).fillna("(missing)").to_dict("records")


def terms(table, model, metric):
    right, is_go = (table[model] == table.intent).to_numpy(), (table.intent == "go").to_numpy()
    ones = np.ones(len(table))
    pairs = {"accuracy": (right, ones), "recall(go)": (right & is_go, is_go), "mean(lag)": (table.lag, ones)}
    return [np.asarray(term, float) for term in pairs[metric]]


@pytest.fixture(scope="module", params=SHAPES, ids=str)
def case(request, shared_db):
    n, support, max_length = request.param
    table = random_table(n, np.random.default_rng(n))
    rows = item_rows(table)
    settings = {
        "utterances": {"path": "utterances.csv", "id": "id", "label": "intent"},
        "models": {model: {"predicted_label": model} for model in MODELS},
        "metrics": ["accuracy", {"recall": "go"}, {"mean": "lag", "higher_is_better": False}],
        "attributes": list(rows[0]),
        "min_support": support,
        "max_length": max_length,
        "redundancy_threshold": 0.0123,
    }
    db = shared_db(f"random{n}", lambda folder: write_study(folder, table, **settings))
    members = by_definition.frequent_subgroups(rows, support, max_length)
    values = {}
    for model in MODELS:
        for metric in METRICS:
            top, bottom = terms(table, model, metric)
            values[model, metric] = {
                subgroup: top[at].sum() / bottom[at].sum() if bottom[at].any() else math.nan
                for subgroup, at in members.items()
            }
    items = items_by_subgroup(db)

    def mart(name):
        found = query(db, f"from {name}")
        if "subgroup_id" in found:
            found["items"] = found.subgroup_id.map(items)
        if "attribute" in found:
            found["item"] = list(zip(found.attribute, found.attribute_value, strict=True))
        return found

    return SimpleNamespace(table=table, members=members, values=values, mart=mart)


def close_to(expected):
    return pytest.approx(expected, abs=1e-9, nan_ok=True)


def gains(case, row):
    old, new = case.values[row.model_from, row.metric], case.values[row.model_to, row.metric]
    return {subgroup: new[subgroup] - old[subgroup] for subgroup in old}


def test_the_subgroups_are_exactly_the_frequent_ones(case):
    found = case.mart("subgroups")
    assert len(found) == len(case.members)
    assert dict(zip(found["items"], found.n_utterances, strict=True)) == {
        subgroup: len(rows) for subgroup, rows in case.members.items()
    }
    assert frozenset({("seven", "yes")}) in case.members or len(case.table) > 90


def test_divergence_and_t(case):
    def moments(top, bottom, is_binary):
        if is_binary:
            hits, misses = 1 + top.sum(), 1 + bottom.sum() - top.sum()
            return hits / (hits + misses), hits * misses / (hits + misses) ** 2 / (hits + misses + 1)
        return top.mean(), top.var() / len(top)

    found = case.mart("subgroup_performance")
    assert len(found) == len(case.members) * len(case.values)
    for (model, metric), rows in found.groupby(["model", "metric"]):
        values, (top, bottom) = case.values[model, metric], terms(case.table, model, metric)
        assert list(rows.divergence) == close_to(
            [values[items] - values[frozenset()] for items in rows["items"]]
        )
        whole = moments(top, bottom, metric != "mean(lag)")
        for row in rows.dropna().itertuples():
            at = case.members[row.items]
            part = moments(top[at], bottom[at], metric != "mean(lag)")
            assert row.t_value == close_to(abs(part[0] - whole[0]) / math.sqrt(part[1] + whole[1]))


def test_gains_and_their_shares(case):
    found, summary = case.mart("subgroup_gain"), case.mart("gain_summary")
    assert len(summary) == 2 * len(METRICS)
    for pair in summary.itertuples():
        rows = found[(found.model_from == pair.model_from) & (found.metric == pair.metric)]
        gain = gains(case, pair)
        improvement = METRICS[pair.metric] * np.array([gain[items] for items in rows["items"]])
        assert len(rows) == len(gain)
        assert list(rows.improvement) == close_to(list(improvement))
        signs = np.sign(improvement[~np.isnan(improvement)])
        shares = [pair.share_better, pair.share_equal, pair.share_worse]
        assert shares == close_to([np.mean(signs == sign) for sign in (1, 0, -1)])


def test_local_shapley_values(case):
    for name, keys in (("subgroup_shapley", ["model", "metric"]), ("gain_shapley", ["model_from", "metric"])):
        for key, rows in case.mart(name).groupby(keys):
            worth = case.values[key] if name == "subgroup_shapley" else gains(case, rows.iloc[0])
            assert len(rows) == sum(map(len, case.members))
            edges = zip(rows["items"], rows.item, strict=True)
            assert list(rows.shapley) == close_to(
                [by_definition.local_shapley(worth, *edge) for edge in edges]
            )


def test_global_shapley_values(case):
    for row in case.mart("global_shapley").query("metric != 'recall(go)'").itertuples():
        assert row.shapley == close_to(
            by_definition.global_shapley(case.values[row.model, row.metric], row.item)
        )
    found = case.mart("gain_global_shapley").query("metric == 'accuracy'")
    assert len(found) == 2 * sum(len(subgroup) == 1 for subgroup in case.members)
    for row in found.itertuples():
        assert row.shapley == close_to(by_definition.global_shapley(gains(case, row), row.item))


def test_pruning_and_corrective_items(case):
    values = case.values["old", "mean(lag)"]
    size = {subgroup: abs(value - values[frozenset()]) for subgroup, value in values.items()}
    chosen = "model == 'old' and metric == 'mean(lag)'"
    assert set(case.mart("pruned_subgroups").query(chosen)["items"]) == {
        subgroup
        for subgroup in values
        if all(abs(values[subgroup] - values[subgroup - {item}]) > 0.0123 for item in subgroup)
    }
    found = case.mart("corrective_items").query(chosen)
    assert set(zip(found["items"], found.item, strict=True)) == {
        (subgroup - {item}, item)
        for subgroup in values
        for item in subgroup
        if size[subgroup] < size[subgroup - {item}] - 1e-12
    }


def test_keys_wider_than_one_integer(tmp_path):
    random = np.random.default_rng(0)
    names = [f"a{number}" for number in range(30)]
    table = pd.DataFrame(random.choice(list("abcde"), (200, 30)), columns=names)
    table = table.assign(id=range(200), speaker=range(200), old=random.integers(2, size=200), new=1)
    db = built(tmp_path, table, attributes=names, min_support=0.06)

    columns = {(name, value): (table[name] == value).to_numpy() for name in names for value in "abcde"}
    expected, level = {}, {frozenset(): np.ones(200, bool)}
    while level:
        expected |= {subgroup: table.old[rows].sum() for subgroup, rows in level.items()}
        level = {
            subgroup | {item}: rows & column
            for subgroup, rows in level.items()
            for item, column in columns.items()
            if item not in subgroup and (rows & column).sum() >= 12
        }
    found = query(db, "from subgroup_performance where model = 'old'")
    assert dict(zip(found.subgroup_id.map(items_by_subgroup(db)), found.numerator, strict=True)) == expected


def test_models_with_the_same_denominators_in_other_places(tmp_path):
    """Each model says `go` twice, so their precisions' denominators are equal overall and in no subgroup."""
    table = pd.DataFrame({"id": range(4), "room": list("aabb"), "intent": "go"})
    table["old"], table["new"] = ["go", "go", "no", "no"], ["no", "no", "go", "go"]
    db = built(
        tmp_path,
        table,
        utterances={"path": "utterances.csv", "id": "id", "label": "intent"},
        models={model: {"predicted_label": model} for model in MODELS},
        metrics=[{"precision": "go"}],
        attributes=["room"],
    )
    found = query(db, "select model, denominator from subgroup_performance where subgroup = 'room=a'")
    assert dict(found.itertuples(index=False)) == {"old": 2, "new": 0}
