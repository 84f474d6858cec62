"""Watched groups, and the release check as a team uses it each week."""

import json
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks.simulated import Corpus, statistics
from factories import query, write_study
from misheard import InputError, Warehouse
from misheard.build.pipeline import build
from raw_studies import command

HOSTILE = "<b>|@team *x*"
WATCH = [
    "Accent = Welsh",
    {"subgroup": "gender=male, accent=irish", "tolerance": 0.5},
    "seconds>=9.5",
    "device=b",
]


def weekly(n=4000):
    """`same` is as good as `old`. `better` is far better; `unfair` is too, but is ruinous for `HOSTILE`."""
    random = np.random.default_rng(0)
    speaker = np.arange(n) % 400
    accent = np.select([speaker < 3, speaker < 11, speaker < 100], [HOSTILE, "welsh", "irish"], "us")
    draws = random.random(n)
    table = pd.DataFrame({"id": range(n), "speaker": speaker, "accent": accent})
    return table.assign(
        gender=np.array(["female", "male"])[speaker % 2],
        device=random.choice(["a", "b"], n),
        seconds=random.integers(2, 21, n) / 2,
        old=(draws > 0.3) * 1,
        same=(np.where(random.random(n) < 0.2, random.random(n), draws) > 0.3) * 1,
        better=(draws > 0.05) * 1,
        unfair=((draws > 0.05) & (accent != HOSTILE)) * 1,
    )


def study_of(folder, watch):
    models = {name: {"correct": name} for name in ("old", "same", "better", "unfair")}
    settings = {"attributes": ["accent", "gender", "seconds"], "min_support": 0.03, "watch": watch}
    return write_study(folder, weekly(), models=models, **settings)


@pytest.fixture(scope="module")
def db(shared_db):
    return shared_db("watched", lambda folder: study_of(folder, WATCH))


@pytest.fixture(scope="module")
def unwatched_db(shared_db):
    return shared_db("unwatched", lambda folder: study_of(folder, []))


def test_each_watched_group_is_reported_whatever_its_size_or_items(db):
    table = weekly()
    masks = {
        "accent=welsh": table.accent == "welsh",
        "accent=irish, gender=male": (table.accent == "irish") & (table.gender == "male"),
        "seconds>=9.5": table.seconds >= 9.5,
        "device=b": table.device == "b",
    }
    rows = query(db, "from watched where model = 'old'")
    assert list(rows.subgroup) == list(masks)
    assert list(rows.metric_value) == pytest.approx([table.old[mask].mean() for mask in masks.values()])
    assert list(rows.n_speakers) == [table.speaker[mask].nunique() for mask in masks.values()]
    assert ((rows.ci_low < rows.divergence) & (rows.divergence < rows.ci_high)).all()
    assert "device" not in set(query(db, "from items").attribute)
    for name in ("top", "compare old same"):
        output = command(*name.split(), "--db", db).output
        assert all(f"{label} (watched)" in output for label in masks)


def test_watched_groups_share_their_own_five_percent():
    random = np.random.default_rng(0)
    corpus = Corpus(np.repeat(np.arange(60), 20), {})
    changes = (random.normal(0, 1, 60) + np.repeat([0.7, 0, 0], 20))[corpus.speakers]
    changes[400:] *= 0.1
    masks = {key: corpus.speakers // 20 == key for key in range(3)}
    rows = statistics(corpus, [(0 * changes, np.ones(1200)), (changes, np.ones(1200))], "mean", masks)
    alone = stats.ttest_1samp(changes[:400:20], 0).pvalue
    assert rows.query("watch_id == 0 and baseline_id == 1").p_adjusted.item() == pytest.approx(
        3 * alone, rel=0.05
    )


def test_a_misspelt_watched_group_stops_the_run(tmp_path):
    with pytest.raises(InputError, match=r"no utterance has 'accent=welch'\. Did you mean 'accent=welsh'"):
        build(study_of(tmp_path, ["accent=welch"]), tmp_path / "study.duckdb")


def test_a_watched_group_must_pass_at_its_own_tolerance(db):
    groups = Warehouse(db).check("old", "same", 0.02, require="watched").groups.set_index("subgroup")
    assert groups.verdict["accent=irish, gender=male"] == "pass"
    assert groups.harm_bound["accent=irish, gender=male"] > 0.02
    assert groups.verdict["accent=welsh"] == "inconclusive"
    assert groups.index.is_unique


def test_equal_models_pass_when_only_watched_groups_need_evidence(unwatched_db):
    warehouse = Warehouse(unwatched_db)
    assert warehouse.check("old", "same", 0.02).verdict == "inconclusive"
    check = warehouse.check("old", "same", 0.02, require="watched")
    worst = check.groups.query("verdict == 'unproven'").sort_values("harm_bound").iloc[-1]
    assert check
    assert f"points could hide in {worst.subgroup}." in check.summary[1]


@pytest.mark.parametrize("require", ["all", "watched"])
def test_clear_harm_to_three_speakers_never_passes(unwatched_db, require):
    warehouse = Warehouse(unwatched_db)
    assert warehouse.check("old", "better", require=require)
    check = warehouse.check("old", "unfair", require=require)
    assert not check
    assert f"accent={HOSTILE}" in check.summary[0]


def test_the_tolerance_that_an_inconclusive_check_names_is_about_the_least_that_passes(unwatched_db):
    found = json.loads(command("check", "old", "same", "--db", unwatched_db, "--json").output)
    named = float(found["advice"][0].rstrip(".").split()[-1])
    assert "times the data would decide it" in found["advice"][1]
    warehouse = Warehouse(unwatched_db)
    assert warehouse.check("old", "same", named)
    assert not warehouse.check("old", "same", named * 0.97)


def test_markdown_and_junit_keep_the_exit_status_and_users_text(unwatched_db):
    arguments = "check", "old", "unfair", "--db", unwatched_db
    text, markdown, junit = (command(*arguments, "--format", name) for name in ("text", "markdown", "junit"))
    assert text.exit_code == markdown.exit_code == junit.exit_code != 0
    assert r"accent=\<b>\|@&#8203;team \*x\* |" in markdown.output
    assert {
        line.replace(r"\|", "").count("|") for line in markdown.output.splitlines() if line[:1] == "|"
    } == {7}
    suite = ElementTree.fromstring(junit.output)[0]
    failed = [case.get("name") for case in suite.iter("testcase") if case.find("failure") is not None]
    assert failed == [f"accent={HOSTILE}"]
    assert (suite.get("failures"), int(suite.get("tests"))) == ("1", len(suite.findall("testcase")))


def test_two_groups_are_compared_directly(db):
    table = weekly()
    found = Warehouse(db).explain("accent=welsh", "old", against="accent=us")
    welsh, american = (table.old[table.accent == name].mean() for name in ("welsh", "us"))
    assert (found.against["difference"], found.against["ratio"]) == pytest.approx(
        (welsh - american, welsh / american)
    )
    assert "among otherwise like utterances" in repr(found)
