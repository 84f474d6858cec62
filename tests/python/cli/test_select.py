"""`misheard select`, on a generated study whose weak groups are known, and on real speakers."""

import json

import numpy as np
import pandas as pd
import pytest

import misheard
from benchmarks.selection import ratios
from misheard.selection.ranking import choose
from raw_studies import command, run
from release_series import people, write_series

WORDS = "the a and to of in is it that was you for on with"


def sentences(n, seed):
    random, words = np.random.default_rng(seed), WORDS.split()
    return [" ".join(random.choice(words, length)) for length in random.integers(2, 20, n)]


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    table = people()
    table["text"] = sentences(len(table), seed=1)
    rates = 0.1 + 0.4 * (table.accent == "north") + 0.25 * (table.text.str.count(" ") >= 15)
    utterances = {"path": "utterances.csv", "id": "id", "speaker": "speaker", "reference": "text"}
    folder = tmp_path_factory.mktemp("select")
    return run(
        write_series(folder, table, {"v1": rates}, utterances=utterances, attributes=["accent", "n_words"])
    )


@pytest.fixture
def pool():
    """Its first 300 speakers are the test set's. Its accents are in capitals, and one speaker never stops."""
    table = people(6000, 600, seed=2).assign(accent=lambda table: table.accent.str.upper(), code="007")
    table["text"] = sentences(len(table), seed=3)
    table.loc[:99, "speaker"] = table.speaker.str.upper()
    table.loc[5000:, ["speaker", "accent"]] = "talker", "NORTH"
    return table.astype(str)


def selected(db, pool, folder, budget=200, out="next.csv"):
    pool.to_csv(folder / "pool.csv", index=False)
    return command("select", folder / "pool.csv", "--budget", budget, "--out", folder / out, "--db", db)


def test_rows_are_weak_spread_unchanged_and_by_other_speakers(db, pool, tmp_path):
    assert "Left out 3,000 rows by the test set's speakers" in selected(db, pool, tmp_path).output
    rows = pd.read_csv(tmp_path / "next.csv", dtype=str)
    assert len(rows) == 200
    pd.testing.assert_frame_equal(rows[pool.columns].set_index("id"), pool.set_index("id").loc[rows.id])
    assert not set(rows.speaker) & set(pool.speaker[:3000])
    is_north, is_long = rows.accent == "NORTH", rows.text.str.count(" ") >= 13
    assert (is_north | is_long).all() and (~is_long).any()
    assert rows.speaker.value_counts().max() <= 20  # of the talker's 1,000, which are all weak
    weights = rows.sampling_weight.astype(float)
    assert weights.mean() == pytest.approx(1) and weights[is_north & is_long].mean() > weights[~is_long].max()


def test_an_unlabelled_pool_is_told_what_could_not_be_used(db, pool, tmp_path):
    output = selected(db, pool.drop(columns="text"), tmp_path, budget=5000).output
    assert "has no 'n_words', so these could not be used" in output and "no other row" in output
    assert set(pd.read_csv(tmp_path / "next.csv").accent) == {"NORTH"}
    refused = selected(db, pool[["id", "speaker"]], tmp_path, out="none.csv")
    assert refused.exit_code == 2 and "'accent'" in refused.output and not (tmp_path / "none.csv").exists()


def test_no_file_is_replaced(db, pool, tmp_path):
    result = selected(db, pool, tmp_path, out="pool.csv")
    assert result.exit_code == 2 and len(pd.read_csv(tmp_path / "pool.csv")) == len(pool)


def test_text_stays_text(db, pool, tmp_path):
    pool['=say "x"'] = "=1+1"
    assert "apostrophe" in selected(db, pool, tmp_path).output
    assert set(pd.read_csv(tmp_path / "next.csv")['\'=say "x"']) == {"'=1+1"}
    selected(db, pool, tmp_path, out="next.jsonl")
    assert json.loads((tmp_path / "next.jsonl").read_text().splitlines()[0])['=say "x"'] == "=1+1"


def test_the_api_takes_a_dataframe_and_gives_the_same_rows(db, pool, tmp_path):
    selected(db, pool, tmp_path, out="next.parquet")
    rows = misheard.Warehouse(db).select(pool, budget=200, out=tmp_path / "api.csv")
    assert list(pd.read_csv(tmp_path / "api.csv")) == [*pool.columns, "sampling_weight"]
    assert rows.id.tolist() == pd.read_parquet(tmp_path / "next.parquet").id.tolist()
    pd.testing.assert_frame_equal(rows[pool.columns], pool.loc[rows.index])
    with pytest.warns(UserWarning) as caveats:
        rows = misheard.Warehouse(db).select(pool[["id", "accent", "text"]], budget=5000)
    assert rows.index.min() >= 3000 and "names no speakers" in str(caveats[0].message)


@pytest.mark.parametrize("budget", [1, 30, 200, 5000])
def test_the_choice_is_that_of_ranking_every_row(budget):
    random = np.random.default_rng(budget)
    members, shortfalls = random.random((3, 1000)) < [[0.5], [0.2], [0.01]], np.array([0.3, 0.1, 0.02])
    table = pd.DataFrame({"need": shortfalls @ members, "hint": random.uniform(0, 0.01, 1000)})
    table["speaker"] = random.integers(80, size=1000)
    rows, _ = choose(members, shortfalls, table.hint.to_numpy(), table.speaker.to_numpy(), budget)

    weak = table[table.need > 0].eval("need = need + hint")
    turns = weak.groupby("speaker").need.rank(ascending=False)
    ranked = (weak.need / turns**0.5).sort_values(ascending=False).index
    reserved = {row for mask in members for row in ranked[mask[ranked]][: budget // 15]}
    others = [row for row in ranked if row not in reserved][: budget - len(reserved)]
    assert list(rows) == [row for row in ranked if row in reserved or row in others]


def test_a_selected_tenth_of_unseen_speakers_is_far_harder_than_a_random_one(real_data, tmp_path):
    assert np.median(list(ratios(real_data / "afrispeech", tmp_path, seed=0).values())) >= 1.5
