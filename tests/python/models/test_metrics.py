"""Classification metrics against scikit-learn, and the bins and stored macros of the same study."""

import shutil

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from factories import query, write_study

CLASSES = ["call", "play", "stop", "wait"]
N = 240
RANDOM = np.random.default_rng(0)
TRUTH = RANDOM.integers(4, size=N)
SCORES = RANDOM.random((N, 4)) + 0.4 * np.eye(4)[TRUTH]
RANKED = np.array(CLASSES)[np.argsort(-SCORES)]
TABLE = pd.DataFrame(
    {
        "id": [f"u{number}" for number in range(N)],
        "intent": np.array(CLASSES)[TRUTH],
        **{f"guess{rank}": RANKED[:, rank] for rank in range(3)},
        "room": RANDOM.choice(["hall", "it's {{ 1 / 0 }}"], N),
        "even": np.arange(N),
        "given": np.arange(N) % 10,
        "mostly_zero": np.where(np.arange(N) < 200, 0, np.arange(N)),
        "stars": np.arange(N) % 5,
        "constant": "same",
    }
)


@pytest.fixture(scope="module")
def db(shared_db):
    settings = {
        "utterances": {"path": "utterances.csv", "id": "id", "label": "intent"},
        "models": {"only": {"predicted_label": "guess0", "ranked_labels": ["guess0", "guess1", "guess2"]}},
        "metrics": [
            "accuracy",
            "top_2_accuracy",
            *({kind: "stop"} for kind in ("precision", "recall", "false_positive_rate")),
        ],
        "attributes": ["room", "even", "given", "mostly_zero", "stars", "constant"],
        "bins": {"given": [2, 7]},
    }
    return shared_db("ranked", lambda folder: write_study(folder, TABLE, **settings))


@pytest.mark.parametrize(("subgroup", "rows"), [("(all)", TABLE.index), ("room=hall", TABLE.room == "hall")])
def test_metrics_match_scikit_learn(db, subgroup, rows):
    truth, guess = TABLE.intent[rows], TABLE.guess0[rows]
    expected = {
        "accuracy": metrics.accuracy_score(truth, guess),
        "top_2_accuracy": metrics.top_k_accuracy_score(TRUTH[rows], SCORES[rows], k=2),
        "precision(stop)": metrics.precision_score(truth == "stop", guess == "stop"),
        "recall(stop)": metrics.recall_score(truth == "stop", guess == "stop"),
        "false_positive_rate(stop)": 1 - metrics.recall_score(truth != "stop", guess != "stop"),
    }
    found = query(db, "select metric, metric_value from subgroup_performance where subgroup = ?", subgroup)
    assert dict(found.values) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("attribute", "sizes"),
    [
        ("even", {"low": 80, "medium": 80, "high": 80}),
        ("given", {"low": 72, "medium": 120, "high": 48}),  # a value on an edge goes below it
        ("mostly_zero", {"low": 200, "high": 40}),  # equal values share a bin, and the empty one goes
        ("stars", dict.fromkeys("01234", 48)),
        ("constant", {}),
    ],
)
def test_bins(db, attribute, sizes):
    found = query(db, "select attribute_value, n_utterances from items where attribute = ?", attribute)
    assert dict(found.values) == sizes


def test_stored_macros_work_in_a_renamed_file(db, tmp_path):
    db = shutil.copy(db, tmp_path / "renamed.duckdb")
    worst = query(db, "from worst_subgroups('only', top := 3)")
    every = query(db, "from subgroup_performance where metric = 'accuracy'")
    assert list(worst.metric_value) == sorted(every.metric_value)[:3]

    subgroup = "room=it's {{ 1 / 0 }}, even=low"
    members = TABLE[(TABLE.room != "hall") & (TABLE.even < 80)]
    assert set(query(db, "from subgroup_utterances(?)", subgroup).utterance_id) == set(members.id)
    shares = query(db, "from explain_subgroup('only', ?)", subgroup)
    assert set(shares.attribute) == {"room", "even"}
    divergence = (members.intent == members.guess0).mean() - (TABLE.intent == TABLE.guess0).mean()
    assert shares.shapley.sum() == pytest.approx(divergence)
