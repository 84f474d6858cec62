import json

import pytest

import misheard
from dbt_studies import dictation
from misheard.cli.terminal.summary import show_run
from misheard.queries.marts import Marts
from raw_studies import command


@pytest.fixture(scope="module")
def db(shared_db):
    return shared_db("dictation", dictation)


def test_a_run_says_the_kinds_once(db, capsys):
    with Marts(db) as marts:
        show_run(marts)
    screen = capsys.readouterr().out
    assert 'from dictated punctuation (mostly "full stop")' in screen and "from 1 runaway" in screen
    assert "counted in full" not in screen and "may be wrong (see suspect_references)" in screen
    [row] = misheard.Warehouse(db).mart("error_kinds", model="old", kind="non_speech").itertuples()
    assert (row.n_errors, row.example, row.written_over) == (20, "Thank you", "laughter")


def test_kinds_add_up_to_a_gain_and_to_a_gap(db):
    warehouse = misheard.Warehouse(db)
    gain, gap = warehouse.compare("old", "new"), warehouse.explain("site=a", "old")
    assert sum(row["difference"] for row in gain.causes.kinds) == pytest.approx(gain.overall["gain"])
    assert sum(row["difference"] for row in gap.causes.kinds) == pytest.approx(gap.total)
    texts = warehouse.mart("utterance_transcripts", model="old")
    by_hand = -2 * texts.hypothesis.str.count("full stop").sum() / texts.reference_words.sum()
    [phrase] = [row for row in gain.causes.phrases if row["phrase"] == "full stop"]
    assert phrase["difference"] == pytest.approx(by_hand)
    assert gain.causes.lines[0] in command("compare", "old", "new", "--db", db).output
    as_json = json.loads(command("explain", "site=a", "--model", "old", "--db", db, "--json").output)
    assert as_json[0]["causes"]["lines"] == gap.causes.lines


def test_a_difference_is_recounted_without_the_suspects(db):
    warehouse = misheard.Warehouse(db)
    texts = warehouse.mart("utterance_transcripts").merge(
        warehouse.mart("suspect_references"), on="utterance_id"
    )
    sums = texts[~texts.is_suspect].groupby("model")[["word_errors", "reference_words"]].sum()
    rates = sums.word_errors / sums.reference_words
    found = warehouse.compare("old", "new").causes.suspects
    assert found["difference_without"] == pytest.approx(rates["new"] - rates["old"])
    assert not found["would_change"]
    assert warehouse.explain("site=a", "new").causes.suspects["would_change"]
