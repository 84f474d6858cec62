"""Which model is best, and what ties."""

import pytest
from click.testing import CliRunner

from misheard.cli.commands.explain import explain
from misheard.cli.terminal.summary import show_run
from misheard.queries.marts import Marts
from misheard.queries.ranking import ranking
from report_studies import vendors_db


@pytest.fixture(scope="module")
def marts(shared_db):
    with Marts(vendors_db(shared_db)) as opened:
        yield opened


def test_models_that_cannot_be_told_apart_share_a_place(marts):
    ranked = ranking(marts, marts.models, marts.metric())
    assert [(row["place"], row["model"][-4:]) for row in ranked.rows] == [
        ("1=", "good"),
        ("1=", "twin"),
        ("3", "poor"),
    ]
    assert "twin tie for best" in ranked.verdict
    assert (
        "good is best, with word error rate (WER) "
        in ranking(marts, ranked.models[::2], marts.metric()).verdict
    )


def test_a_run_gives_the_ranking_and_then_only_the_best_models_table(marts, capsys):
    show_run(marts)
    screen = capsys.readouterr().out
    assert screen.index("tie for best") < screen.index("1=") < screen.index("good: WER")
    assert screen.count("vs all") == 1 and "accent=north: " in screen


def test_a_bin_is_printed_with_its_range_and_either_form_names_it(marts):
    bare, whole = (
        CliRunner()
        .invoke(explain, ["n_words=low" + span, "--model", marts.models[0], "--db", str(marts.db)])
        .output
        for span in ("", " (2–3 words)")
    )
    assert bare == whole and "n_words=low (2–3 words)" in bare
