"""SLURP from `misheard init` to the marts, against its official scorer, scikit-learn and a bootstrap."""

import numpy as np
import pytest
from sklearn import metrics

from factories import query
from raw_studies import command

OFFICIAL = {"hermit": [76.68, 62.69, 69.53], "sfid": [75.87, 60.15, 67.33]}


@pytest.fixture(scope="module")
def db(shared_db, real_data):
    def study(folder):
        folder.mkdir()
        path = folder / "study.yml"
        assert command("init", *(real_data / "slurp").iterdir(), "--out", path).exit_code == 0
        path.write_text(path.read_text().replace("# missing_predictions: drop", "missing_predictions: drop"))
        return path

    return shared_db("slurp", study)


def test_the_figures_are_the_official_scorers(db):
    found = query(
        db,
        "select model, list(round(100 * metric_value, 2) order by metric) from model_performance group by 1",
    )
    assert {model: list(values) for model, values in found.values} == OFFICIAL


def test_a_distant_microphone_hurts_every_metric(db):
    found = query(db, "from findings where subgroup = 'microphone=distant' and is_significant")
    assert set(found.metric) == {"accuracy", "slot_f1", "slu_f1"}


@pytest.mark.parametrize(("field", "part"), [("action | scenario", slice(2)), ("scenario", slice(1, 2))])
def test_classes_match_scikit_learn(db, field, part):
    rows = query(db, "from utterance_predictions where model = 'sfid'")
    truth, guess = (
        rows[name].str.split(" | ", regex=False).str[part].str.join(" | ")
        for name in ("label", "predicted_label")
    )
    found = query(db, "from class_performance where model = 'sfid' and field = ?", field)
    assert set(found["class"]) == {*truth, *guess}
    expected = metrics.precision_recall_fscore_support(
        truth, guess, labels=found["class"], average=None, zero_division=0
    )
    np.testing.assert_allclose(found[["precision", "recall", "f1", "n_true"]].fillna(0).T, expected)
    np.testing.assert_allclose(found.macro_f1, metrics.f1_score(truth, guess, average="macro"))
    worst = found.loc[found.n_mistaken_for.idxmax()]
    assert worst.n_mistaken_for == ((truth == worst["class"]) & (guess == worst.mistaken_for)).sum()


def test_slot_types_add_up_to_slot_f1(db):
    pooled = "round(200 * sum(n_correct) / sum(n_true + n_predicted), 2)"
    found = query(db, f"select model, {pooled} from class_performance where kind = 'slot' group by 1")
    assert dict(found.values) == {model: values[1] for model, values in OFFICIAL.items()}


@pytest.mark.parametrize("metric", ["slot_f1", "slu_f1"])
def test_intervals_match_a_bootstrap_of_sentences(db, metric):
    """The terms are fractions, and each model has its own denominators."""
    sums = """
        select sum(numerator), sum(denominator) from utterance_scores join utterances using (utterance_id)
        where model = ? and metric = ? group by reference order by reference
    """
    old, new = (query(db, sums, model, metric).to_numpy() for model in ("sfid", "hermit"))
    draws = np.random.default_rng(0).poisson(size=(1000, len(old)))
    before, after = (np.divide(*(draws @ each).T) for each in (old, new))
    own = query(
        db, "select value_low, value_high from model_performance where model = 'sfid' and metric = ?", metric
    )
    gain = query(
        db, "select ci_low, ci_high from model_gain where model_from = 'sfid' and metric = ?", metric
    )
    for found, resampled in ((own, before), (gain, after - before)):
        assert found.to_numpy()[0] == pytest.approx(np.percentile(resampled, [2.5, 97.5]), abs=0.002)


@pytest.mark.parametrize(("options", "is_shown"), [((), True), (("--no-utterances",), False)])
def test_the_report_shows_classes_unless_it_hides_names(db, tmp_path, options, is_shown):
    assert command("report", "--db", db, "--out", tmp_path / "r.html", *options).exit_code == 0
    assert ("<td>event_name</td>" in (tmp_path / "r.html").read_text()) == is_shown


def test_the_terminal_speaks_of_labels(db):
    assert "precision  recall" in command("top", "--db", db, "--metric", "slu_f1").output
    explained = command("explain", "--db", db, "--model", "sfid").output
    assert "true label" in explained
    assert " heard " not in explained
