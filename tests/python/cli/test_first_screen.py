"""What a run and a release check print must not contradict itself."""

import pytest

from misheard.queries.gate import ReleaseCheck
from misheard.queries.marts import Marts
from raw_studies import as_csv, command, saved

STUDY = """
utterances: {path: t.csv, speaker: speaker, reference: text}
models: {old: {path: old.csv, hypothesis: hyp}, new: {path: new.csv, hypothesis: hyp}}
attributes: [accent]
missing_predictions: wrong
"""
WORDS = ["amber", "brook", "cedar", "dune", "ember", "fjord", "grove", "heath", "inlet", "jetty"]
ACCENTS = ["irish"] * 200 + ["manx"] * 15 + ["us"] * 785


def outputs(**errors):
    rows = [
        [row, " ".join([*WORDS[errors[accent] + row // 5 % 2 :], str(row)])]
        for row, accent in enumerate(ACCENTS)
    ]
    return [["id", "hyp"], *rows]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first_screen")
    said = [[row, row // 5, accent, " ".join([*WORDS, str(row)])] for row, accent in enumerate(ACCENTS)]
    files = {
        "t.csv": as_csv(["id", "speaker", "accent", "text"], *said),
        "old.csv": as_csv(*outputs(irish=5, manx=2, us=3)),
        "new.csv": as_csv(*outputs(irish=5, manx=9, us=0)[:-4], [996, ""]),
    }
    db = folder / "study.duckdb"
    return db, command("run", saved(folder, STUDY, files), "--db", db).output


def test_an_absent_prediction_is_not_also_an_empty_output(built):
    assert "new: 3 absent predictions counted as wrong" in built[1]
    assert "new: 1 empty output, scored as wrong" in command("top", "--db", built[0]).output


def test_a_weakness_confirmed_for_both_models_is_hard_for_both(built):
    lines = [line for line in built[1].splitlines() if line.endswith("accent=irish")]
    assert ["all models" in line for line in lines] == [True, True]


@pytest.mark.parametrize(("harm", "is_offered"), [(0.68, False), (0.02, True)])
def test_no_tolerance_is_offered_below_the_harm_that_is_shown(built, harm, is_offered):
    whole = {"overall_verdict": "inconclusive", "verdict": "pass", "passing_tolerance": 0.5}
    small = {"verdict": "inconclusive", "subgroup": "accent=manx", "harm": harm, "harm_bound": None}
    with Marts(built[0]) as marts:
        check = ReleaseCheck("old", "new", marts.metric(), 0.01, "all", "speaker", [whole, small])
    assert ("would pass" in " ".join(check.advice)) == is_offered
