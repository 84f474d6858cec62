"""A second run scores only what changed, and gives what a first run would."""

import sqlite3
from contextlib import closing

import pytest

from misheard_ingest import scoring
from raw_studies import as_csv, ingested

SAID = [f"Call doctor Quimby at {number} o'clock, um, today" for number in range(30)]
COLUMNS = {
    "text": SAID,
    "a": [text.replace("doctor", "Dr.") for text in SAID],
    "b": [text.replace("Quimby", "Quincy") for text in SAID],
    "c": [text.replace("today", "to day") for text in SAID],
}


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Gives the rows of raw.transcripts, and how many models were scored for them."""
    monkeypatch.setattr("misheard_ingest.corpus.kept_scores.WORTHWHILE_BYTES", range(10**9))
    score, counts = scoring.score, []

    def counting(references, hypotheses, *others, **options):
        counts.append(len(hypotheses))
        return score(references, hypotheses, *others, **options)

    monkeypatch.setattr(scoring, "score", counting)

    def run(models="ab", settings="", cache="cache", **changed):
        monkeypatch.setenv("MISHEARD_CACHE", str(tmp_path / cache))
        columns = {"id": range(len(SAID))} | COLUMNS | changed
        study = "utterances: {path: u.csv, id: id, reference: text}\nattributes: []\nmodels:\n"
        study += "".join(f"  {model}: {{hypothesis: {model}}}\n" for model in models)
        raw = ingested(
            tmp_path, study + settings, {"u.csv": as_csv(columns, *zip(*columns.values(), strict=True))}
        )
        return raw.connection.sql("from raw.transcripts order by all").fetchall(), counts.pop()

    return run


@pytest.mark.parametrize(
    ("change", "n_scored"),
    [
        ({}, 0),
        ({"models": "cab"}, 1),
        ({"b": [*COLUMNS["b"][:-1], "call"]}, 1),
        ({"a": COLUMNS["b"], "b": COLUMNS["a"]}, 2),
        ({"text": [*SAID[:-1], "call"]}, 2),
        ({"settings": "normalizer: basic"}, 2),
        ({"settings": "language: de"}, 2),
        ({"settings": "replace: {Quincy: Quimby}"}, 2),
    ],
)
def test_only_what_changed_is_scored(run, change, n_scored):
    assert run()[1] == 2
    assert run(**change) == (run(cache="empty", **change)[0], n_scored)


def test_other_code_scores_again(run, monkeypatch):
    run()
    monkeypatch.setattr("sys.version", "4.0")
    assert run()[1] == 2


def test_the_cache_gains_no_readable_text_and_one_entry_a_model(run, tmp_path):
    run()
    run(text=COLUMNS["c"])
    with closing(sqlite3.connect(tmp_path / "cache" / "cache.sqlite")) as cache:
        values = [value for (value,) in cache.execute("select value from entries")]
    assert len(values) == 2
    assert not any(word in value for value in values for word in (b"quimby", b"normalized_hypothesis"))


def test_a_cache_that_cannot_be_used_only_costs_time(run, tmp_path):
    first = run()
    (tmp_path / "cache" / "cache.sqlite").write_text("torn" * 100)
    assert run() == first
