"""`misheard estimator`, from a study to its marts."""

import json
import re
import shutil

import duckdb
import jiwer
import numpy as np
import pytest
from click.testing import CliRunner
from scipy import stats

import generated_speech
from factories import query
from generated_speech import MODELS, study
from misheard.cli.main import main
from misheard_analysis.estimator import probes
from misheard_analysis.estimator.default.model import DefaultEstimator
from misheard_analysis.ingestion import ingest_study
from misheard_ingest.study.loading import load_study

ESTIMATES = "from wer_estimates where estimator = 'default' order by model, utterance_id"


def command(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("estimator")


@pytest.fixture(scope="module")
def table(folder):
    return generated_speech.corpus(folder / "audio")


@pytest.fixture(scope="module")
def settings(folder):
    return {"path": str(folder / "saved"), "tasks": ["channel"]}


@pytest.fixture(scope="module")
def trained(folder, table, settings):
    """A warehouse built by training the default, then the paper's, then probing; and what each printed."""
    arguments = [study(folder, table, settings), "--db", db := folder / "trained.duckdb"]
    listeners = [
        f"--{role.replace('_', '-')}={path}" for role, path in generated_speech.listeners(folder).items()
    ]
    with pytest.MonkeyPatch.context() as patch:
        generated_speech.hurry(patch)
        patch.setattr(probes, "EPOCHS", 5)
        printed = [command("estimator", "train", *arguments, *listeners)]
        first = query(db, ESTIMATES)
        printed += [command("estimator", "train", *arguments, "--paper", "--inputs=text", "--epochs=2")]
        printed += [command("estimator", "probe", *arguments)]
    return db, printed, first


def test_each_utterance_has_an_estimate_beside_its_true_wer(trained, table):
    rows = query(trained[0], ESTIMATES).merge(
        table, left_on=["utterance_id", "split"], right_on=["id", "split"]
    )
    assert len(rows) == len(table) * len(MODELS) and rows.estimated_wer.notna().all()
    truth = [jiwer.wer(row["reference"], row[row["model"]]) for _, row in rows.iterrows()]
    np.testing.assert_allclose(rows.actual_wer, truth)


def test_estimates_survive_rebuilds_but_not_a_changed_hypothesis(trained, tmp_path):
    db, _, first = trained
    assert query(db, ESTIMATES).equals(first)
    with duckdb.connect(shutil.copy(db, tmp_path)) as copy:
        copy.execute("update raw.transcripts set hypothesis = 'new' where utterance_index = 0")
        assert set(first.utterance_id) - set(copy.execute(ESTIMATES).df().utterance_id) == {"u0"}


def test_table_5_agrees_with_scipy(trained):
    db, printed, _ = trained
    performance = query(db, "from estimator_performance").set_index(["estimator", "model", "split"])
    assert set(performance.index.levels[0]) == {
        "default",
        "paper-text",
        "paper-text+channel",
        "paper-text-ensemble",
    }
    for key, rows in query(db, "from wer_estimates").groupby(["estimator", "model", "split"]):
        estimated, actual, row = rows.estimated_wer, rows.actual_wer.clip(upper=1.5), performance.loc[key]
        assert row.mae == pytest.approx((estimated - actual).abs().mean())
        assert row.rmse == pytest.approx(((estimated - actual) ** 2).mean() ** 0.5)
        assert row.kendall_tau == pytest.approx(stats.kendalltau(estimated, actual).statistic)
        assert row.pearson_r == pytest.approx(stats.pearsonr(estimated, actual).statistic)
    assert f" {100 * performance.mae['default', 'old', 'test']:.1f} " in printed[0]
    assert "predicted_channel" in printed[0] and "paper-text-ensemble" in printed[1]


def test_table_4_and_the_figures_are_filled(trained, table):
    db, printed, _ = trained
    probed = query(db, "from estimator_accuracy where is_probe and split = 'test'").set_index("layer")
    assert sorted(probed.index) == ["A1", "A2", "A3", "C1", "C2", "speech"]
    assert (probed.chance == 0.5).all() and probed.accuracy["speech"] > 0.7
    cells = query(db, "from estimator_confusions where layer = 'C2' and split = 'test'")
    right = cells.n_utterances[cells.actual_class == cells.predicted_class].sum()
    assert right / cells.n_utterances.sum() == probed.accuracy["C2"]
    points = query(db, "from estimator_tsne where layer = 'C2'")
    assert set(points.utterance_id) == set(table.id[table.split != "train"])
    assert (points.duration_to == 1).all() and "Probes of paper-text" in printed[2]


def test_a_study_without_references_gets_the_same_estimates_and_the_whole_analysis(
    trained, table, settings, tmp_path
):
    bare = study(
        tmp_path, table.drop(columns=["reference", "channel"]), settings, attributes=["predicted_channel"]
    )
    printed = command("estimator", "predict", bare, "--db", db := tmp_path / "bare.duckdb")
    estimates = query(db, ESTIMATES)
    columns = ["estimated_wer", "expected_errors", "expected_words", "interval_low", "interval_high"]
    assert estimates[columns].equals(trained[2][columns]) and estimates.actual_wer.isna().all()

    assert query(db, "select metric, is_estimate from metrics").to_numpy().tolist() == [
        ["estimated_wer", True]
    ]
    worst = query(db, "from findings where is_significant and divergence > 0")
    assert worst.subgroup.tolist() == ["predicted_channel=phone"] * len(MODELS)
    assert "estimated WER" in printed and "predicted by the estimator, not known" in printed

    queue = query(db, "from transcribe_next order by priority")
    doubt = (estimates.interval_high - estimates.interval_low) * estimates.expected_words
    means = estimates.assign(doubt=doubt).groupby("utterance_id")[["doubt", "expected_words"]].mean()
    assert queue.utterance_id[0] == (means.doubt / means.expected_words**0.5).idxmax()
    assert sorted(queue.random_order) == queue.priority.tolist() == list(range(1, len(table) + 1))


def test_a_random_part_with_references_corrects_a_biased_estimator(trained, table, settings, tmp_path):
    is_referenced = np.random.default_rng(0).permutation(len(table)) < len(table) / 2
    # In this study the old model is always right, which the estimator cannot know.
    references = table.old.where(is_referenced)
    partly = study(tmp_path, table.assign(reference=references), settings, attributes=["channel", "accent"])
    command("run", partly, "--db", db := tmp_path / "partly.duckdb")
    rows = query(db, "from wer_estimates where model = 'old'")
    known = rows[rows.word_errors.notna()]
    errors = rows.expected_errors.sum() + 2 * (known.word_errors - known.expected_errors).sum()
    words = rows.expected_words.sum() + 2 * (known.reference_words - known.expected_words).sum()
    [overall] = query(db, "from model_performance where model = 'old'").itertuples()
    assert overall.metric == "estimated_wer"
    assert (overall.numerator, overall.denominator) == pytest.approx((errors, words))
    assert overall.value_low == 0 <= overall.metric_value < overall.value_high
    assert overall.value_high < rows.expected_errors.sum() / rows.expected_words.sum()

    for mart in ("model_performance", "subgroup_performance", "speaker_performance", "utterance_scores"):
        sums = query(db, f"from {mart} where denominator > 0")
        assert (sums.numerator < 0).any() or mart == "model_performance"
        np.testing.assert_allclose(sums.metric_value, sums.numerator.clip(lower=0) / sums.denominator)
    groups = query(db, "from coverage join subgroup_performance as mined using (model, subgroup)")
    np.testing.assert_allclose(groups.divergence, groups.divergence_1, atol=1e-12)
    assert groups.divergence.between(groups.ci_low, groups.ci_high).all()
    assert set(query(db, "from transcribe_next").utterance_id) == set(table.id[~is_referenced])


def test_out_of_its_depth_it_gives_no_figure_until_references_correct_it(trained, table, settings, tmp_path):
    path = shutil.copytree(settings["path"], tmp_path / "saved") / "default.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"depth": {"entropy": -1, "ratio": 1}}))
    bare, db = study(tmp_path, table.drop(columns="reference"), {"path": "saved"}), tmp_path / "hard.duckdb"
    printed = " ".join(command("estimator", "predict", bare, "--db", db).split())
    assert "old default 120 needs references" in printed and "first 100 of transcribe_next" in printed
    assert "100% of the audio is harder" in printed and not re.search(r"\d\.\d+%", printed)
    assert query(db, "from model_performance").metric_value.isna().all() and query(db, "from findings").empty
    assert "old has no estimated WER, so its weaknesses are unknown" in printed and "too few" not in printed
    checked = command("check", *MODELS, "--db", db, status=3)
    assert checked.startswith("INCONCLUSIVE") and "has no estimated WER for the whole set" in checked
    assert "cannot be compared" in command("compare", *MODELS, "--db", db)
    assert "Out of its depth" in command("explain", "--db", db, status=2)
    command("report", "--db", db, "--out", tmp_path / "report.html")

    chosen = query(db, "from transcribe_next where random_order <= 100").utterance_id
    partly = table.assign(reference=table.reference.where(table.id.isin(chosen)))
    assert "transcribe_next" not in command("run", study(tmp_path, partly, {"path": "saved"}), "--db", db)
    rates = [jiwer.wer(table.reference.tolist(), table[model].tolist()) for model in sorted(MODELS)]
    assert query(db, "from model_performance order by model").metric_value.tolist() == pytest.approx(
        rates, abs=0.03
    )


@pytest.mark.parametrize(
    ("arguments", "change", "message"),
    [
        ("estimator train", lambda t: t[:40], "at least 50 utterances by 5 speakers"),
        ("estimator train", lambda t: t.assign(speaker=t.split), "by 2 speakers"),
        ("estimator train", lambda t: t.assign(channel="phone"), "'channel' has only the class 'phone'"),
        ("estimator train", lambda t: t.assign(split="holdout"), "holds 'holdout'"),
        ("estimator train", lambda t: t.drop(columns="reference"), "training needs references"),
        ("estimator train", lambda t: t.drop(columns="audio"), "Name its column in utterances.audio"),
        ("estimator train --epochs 3", lambda t: t, "--epochs needs --paper"),
        ("estimator predict", lambda t: t, "there is no trained estimator in"),
        ("estimator probe", lambda t: t, "there is no trained estimator in"),
        (
            "ingest",
            lambda t: t.drop(columns="reference"),
            "WER can only be estimated, and there is no trained",
        ),
    ],
)
def test_bad_input_gets_a_clear_error_and_leaves_nothing(table, tmp_path, arguments, change, message):
    path = study(tmp_path, change(table), {"tasks": ["channel"]})
    assert message in command(*arguments.split(), path, "--db", tmp_path / "x.duckdb", status=2)
    assert not list(tmp_path.glob("x.*"))


def test_an_estimator_of_another_normalizer_is_refused(trained, table, settings, tmp_path):
    path = study(tmp_path, table.drop(columns="reference"), settings, normalizer="none")
    assert "under `normalizer: basic`" in command("ingest", path, "--db", tmp_path / "x.duckdb", status=2)


@pytest.mark.parametrize("normalizer", ["english", "whisper"])
def test_a_format_1_estimator_keeps_the_rules_that_it_knew_as_english(
    trained, table, settings, tmp_path, normalizer
):
    path = shutil.copytree(settings["path"], tmp_path / "saved") / "default.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format_version": 1, "normalizer": "english"}))
    bare = study(tmp_path, table[:40].drop(columns="reference"), {"path": "saved"}, normalizer=normalizer)
    with duckdb.connect() as connection:
        ingest_study(connection, load_study(bare), tmp_path / "unused.duckdb")
        assert connection.sql("select count(estimated_wer) from estimator.estimates").fetchall() == [(80,)]
        notes = connection.sql("from raw.notes where note like '%under `normalizer: whisper`%'").fetchall()
    assert len(notes) == (normalizer == "english")
    assert DefaultEstimator.load(path.parent).normalizer == "whisper"
