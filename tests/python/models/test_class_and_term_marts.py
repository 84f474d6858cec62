"""The two marts' own SQL, run on raw tables in memory."""

from pathlib import Path

import jinja2
import numpy as np
from sklearn import metrics
from sklearn.preprocessing import MultiLabelBinarizer

from raw_studies import as_csv, as_jsonl, ingested

ROOT = Path(__file__).parents[3]


def mart(raw, name):
    [model] = (ROOT / "models" / "marts").glob(f"*/{name}.sql")
    template = jinja2.Template((ROOT / "macros" / "ratio.sql").read_text() + model.read_text())
    return raw.connection.sql(template.render(ref=lambda name: name.replace("stg_", "raw."))).df()


def test_sets_of_labels_match_scikit_learn(tmp_path):
    random = np.random.default_rng(0)
    truth, guess = (
        [list(random.choice(list("abcd"), random.integers(least, 4), replace=False)) for _ in range(60)]
        for least in (1, 0)
    )
    rows = ({"id": n, "intent": a, "guess": b} for n, (a, b) in enumerate(zip(truth, guess, strict=True)))
    study = "utterances: {path: test.jsonl, label: intent}\nmodels: {new: {predicted_label: guess}}"
    found = mart(ingested(tmp_path, study, {"test.jsonl": as_jsonl(rows)}), "class_performance").sort_values(
        "class"
    )
    sets = [MultiLabelBinarizer().fit_transform(each) for each in (truth, guess)]
    expected = metrics.precision_recall_fscore_support(*sets, average=None)
    np.testing.assert_allclose(found[["precision", "recall", "f1", "n_true"]].T, expected)
    np.testing.assert_allclose(found.macro_f1, metrics.f1_score(*sets, average="macro"))
    assert set(found.field) == {"intent"}


def test_each_term_has_its_record(tmp_path):
    texts = [
        ("try Acme", "try acne"),
        ("Acme is it", "acne is it"),
        ("buy Acme", "buy"),
        ("Acme now", "acme now"),
    ]
    texts += [("the lever is up", "the Unilever is up")]
    table = as_csv(("id", "text", "hyp"), *((n, *pair) for n, pair in enumerate(texts)))
    study = (
        "utterances: {path: test.csv, reference: text}\nmodels: {new: {hypothesis: hyp}}\nterms: terms.txt"
    )
    raw = ingested(tmp_path, study, {"test.csv": table, "terms.txt": "Acme\nUnilever\nZeta"})
    found = mart(raw, "term_performance").drop(columns="model").set_index("term").astype(object)
    assert dict(zip(found.index, found.where(found.notna(), None).to_numpy().tolist(), strict=True)) == {
        "Acme": [4, 3, 0.75, "acne", 0, None],
        "Unilever": [0, 0, None, None, 1, "lever"],
        "Zeta": [0, 0, None, None, 0, None],
    }
