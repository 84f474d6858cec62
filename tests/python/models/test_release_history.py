"""Whole runs of generated series of releases, against a recount in pandas."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest

import misheard
from dbt_commands import dbt
from misheard.project import PROJECT
from raw_studies import command
from release_series import head, people, write_series

TABLE = people()
N = len(TABLE)


def growing(folder):
    """The newest third is harder. v3 fixes accent=north and retires 300; v3 and v4 fail long utterances."""
    folder.mkdir(exist_ok=True)
    base, north = 0.15 + 0.2 * (TABLE.index >= 2000), 0.3 * (TABLE.accent == "north")
    later = [np.where(TABLE.index < 300, np.nan, base + 0.3 * (TABLE.seconds > edge)) for edge in (16, 14)]
    rates = [head(base + north, 1200, N), head(base + north, 2000, N), *later]
    return write_series(
        folder, TABLE, dict(zip(["v1", "v2", "v3", "v4"], rates, strict=True)), watch="accent=isles"
    )


def decaying(folder):
    folder.mkdir(exist_ok=True)
    return write_series(
        folder, TABLE, {f"v{n}": 0.1 + 0.004 * n for n in range(1, 15)}, attributes=["accent"]
    )


@pytest.fixture(scope="module")
def grown(shared_db):
    return misheard.Warehouse(shared_db("growing", growing))


@pytest.fixture(scope="module")
def long(shared_db):
    return misheard.Warehouse(shared_db("decaying", decaying))


@pytest.fixture(scope="module")
def outcomes(grown):
    columns = {
        name: pd.read_csv(grown.path.parent / "growing" / f"{name}.csv").set_index("id").ok
        for name in grown.models
    }
    return TABLE.set_index("id").assign(**columns)


def members(table, label):
    for condition in label.removeprefix("(all)").split(", "):
        if condition.startswith(("seconds=", "seconds<", "seconds>")) and "=" in condition.replace("<=", ""):
            return None  # a bin, whose edges the label lacks
        if "<" in condition or ">" in condition:
            table = table.query(condition)
        elif condition:
            table = table.query("{} == '{}'".format(*condition.split("=")))
    return table


@pytest.mark.parametrize(
    "mart", ["findings", "coverage", "watched", "subgroup_performance", "release_history"]
)
def test_each_release_is_measured_on_what_it_covers(grown, outcomes, mart):
    for row in grown.mart(mart).itertuples():
        covered = outcomes.dropna(subset=row.model)
        if (rows := members(covered, row.subgroup)) is not None:
            value = rows[row.model].mean()
            assert (row.n_utterances, getattr(row, "n_speakers", rows.speaker.nunique())) == (
                len(rows),
                rows.speaker.nunique(),
            )
            assert (row.metric_value, row.divergence) == pytest.approx(
                (value, value - covered[row.model].mean())
            )


@pytest.mark.parametrize(
    "mart", ["model_gain", "gain_findings", "gain_coverage", "watched_gain", "subgroup_gain", "speaker_gain"]
)
def test_each_change_is_on_the_utterances_that_both_cover(grown, outcomes, mart):
    found = grown.mart(mart, model_to="v3")
    assert set(found.model_from) >= ({"v4"} if mart == "subgroup_gain" else {"v1", "v2"})
    for row in found[:: 10 if mart == "speaker_gain" else 1].itertuples():
        label = f"speaker={row.speaker}" if mart == "speaker_gain" else getattr(row, "subgroup", "(all)")
        if (rows := members(outcomes.dropna(subset=[row.model_from, "v3"]), label)) is not None:
            assert (row.n_utterances, row.gain) == pytest.approx(
                (len(rows), (rows.v3 - rows[row.model_from]).mean())
            )


def test_the_gate_explain_and_the_history_use_the_shared_utterances(grown, outcomes):
    both = outcomes.dropna(subset=["v2", "v3"])
    change = both.v3 - both.v2
    check = grown.check("v2", "v3")
    assert check.groups.harm[0] == pytest.approx(-change.mean()) and "1,700 utterances" in check.caveats[0]
    expected = change[both.accent == "north"].mean()
    assert grown.explain("accent=north", "v3", old="v2").total == pytest.approx(expected)
    assert grown.mart("release_history", model="v3", subgroup="accent=north").change[0] == pytest.approx(
        expected
    )


def test_the_history_has_each_weakness_once(grown):
    rows = grown.mart("release_history", kind="weakness").fillna({"status": ""})
    stories = rows.groupby(rows.subgroup.str[:7]).status.agg(list).to_dict()
    assert stories == {
        "accent=": ["appeared", "persists", "fixed", ""],
        "seconds": ["", "", "appeared", "persists"],
    }
    assert grown.history().groups.set_index("subgroup").fixed_in["accent=north"] == "v3"
    assert (
        json.loads(command("history", "--db", grown.path, "--json").output)["verdict"]
        == grown.history().verdict
    )
    assert "| fixed |" in command("history", "--db", grown.path, "--format", "markdown").output


def test_the_dbt_tests_hold(grown, tmp_path):
    db = shutil.copy(grown.path, tmp_path)
    places = ["--target-path", tmp_path / "target", "--log-path", tmp_path / "logs"]
    dbt(PROJECT, db, "test", "--profiles-dir", "profiles", "--select", "test_type:data", *places)


def test_a_long_series_stays_short_and_shows_its_decay(long):
    newest = long.history().releases.iloc[-1]
    assert newest.is_below_best and not newest.is_regression
    output = command("history", "--db", long.path).output
    assert f"worse than {newest.best_model}" in output.splitlines()[0] and len(output.splitlines()) <= 20


def test_a_long_series_compares_few_pairs_and_says_so_of_the_others(long, tmp_path):
    pairs = long.mart("model_gain")
    assert len(pairs) <= 2 * 3 * 13 and len(pairs[pairs.model_to == "v14"]) == 13
    for arguments in (
        ["check", "v7", "v10"],
        ["compare", "v7", "v10"],
        ["explain", "--from", "v7", "--model", "v10"],
    ):
        result = command(*arguments, "--db", long.path)
        assert result.exit_code == 2 and "Run a study with just these two" in result.output
    with pytest.raises(misheard.InputError, match="not compared"):
        long.sql("from release_check('v7', 'v10')")
    assert long.report(tmp_path / "report.html").exists()


def test_without_releases_history_says_how_to_get_one(demo_db):
    result = command("history", "--db", demo_db)
    assert result.exit_code == 2 and "under `releases`" in result.output
