"""Long tables, database tables, tables in memory, and the columns that a study leaves unnamed."""

from pathlib import Path

import duckdb
import pandas as pd
import pyarrow as pa
import pytest

from misheard.api.studies import as_study
from misheard_ingest.study.loading import parse_study
from raw_studies import Raw, as_csv, ingested, refusal

TEST_SET = pd.DataFrame({"id": ["a", "b"], "text": ["go on", "stop it now"], "intent": ["go", "stop"]})
LONG = pd.DataFrame(
    [
        ("old", "b", "stop", "go", 0, 3.0),
        ("new", "a", "go on", "go", 1, 2.0),
        ("old", "a", "go", "go", 1, 1.0),
        ("new", "b", "stop it now", "stop", 1, 4.0),
    ],
    columns=["system", "id", "hyp", "guess", "ok", "lag"],
)
ERRORS = {"old": (3, 5), "new": (0, 5)}
FILES = {"t.csv": TEST_SET.to_csv(index=False), "long.csv": LONG.to_csv(index=False)}
STUDY = """
utterances: {path: t.csv, reference: text, label: intent}
predictions: {path: long.csv, model: system, %s}
"""


def by_model(raw, table, column):
    return dict(
        raw.rows(
            f"select model, list({column} order by utterance_index) "
            f"from raw.{table} natural join raw.models group by 1"
        )
    )


def test_a_long_table_holds_any_kind_of_output(tmp_path):
    raw = ingested(tmp_path, STUDY % "hypothesis: hyp, confidence: lag", FILES)
    assert raw.word_errors == ERRORS
    assert by_model(raw, "transcripts", "confidence") == {"old": [1, 3], "new": [2, 4]}
    raw = ingested(tmp_path, STUDY % "predicted_label: guess", FILES)
    assert by_model(raw, "predictions", "predicted_labels[1]") == {"old": ["go", "go"], "new": ["go", "stop"]}
    raw = ingested(
        tmp_path, STUDY % "correct: ok" + "metrics: [accuracy, {mean: lag, higher_is_better: no}]", FILES
    )
    assert by_model(raw, "predictions", "is_correct") == {"old": [True, False], "new": [True, True]}
    assert by_model(raw, "measurements", "measurement") == {"old": [1, 3], "new": [2, 4]}


def test_a_long_table_beside_other_models(tmp_path):
    study = STUDY % "hypothesis: hyp" + "models: {%s: {hypothesis: intent}}"
    assert ingested(tmp_path, study % "first", FILES).column("select model from raw.models") == [
        "first",
        "old",
        "new",
    ]
    assert "has a model 'old' too" in refusal(tmp_path, study % "old", FILES)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("old,a,x\nnew,a,x\nold,b,x\n", "'new' has no prediction for 1 utterance of 2: 'b'"),
        ("old,a,x\nnew,a,x\nold,a,x\n", "long.csv, line 4: the id 'a' is already at long.csv, line 2"),
        ("old,a,x\n,b,x\n", "long.csv, line 3: the model in column 'system' is empty"),
        ("".join(f"m{n},a,x\n" for n in range(101)), "names 101 models"),
    ],
    ids=["missing", "repeated", "unnamed", "too many"],
)
def test_a_bad_long_table(tmp_path, rows, message):
    assert message in refusal(
        tmp_path, STUDY % "hypothesis: hyp", FILES | {"long.csv": "system,id,hyp\n" + rows}
    )


def test_a_long_table_may_be_the_test_set_too(tmp_path):
    study = "utterances: {path: all.csv, reference: text}\npredictions: {model: system, hypothesis: hyp}"
    raw = ingested(tmp_path, study, {"all.csv": LONG.merge(TEST_SET).to_csv(index=False)})
    assert raw.word_errors == ERRORS
    assert raw.column("select attribute from raw.attributes") == ["intent", "n_words"]


def test_the_tables_and_views_of_one_database(tmp_path):
    with duckdb.connect(tmp_path / "team.duckdb") as database:
        database.register("given", TEST_SET).register("outputs", LONG)
        database.execute("create schema speech; create table speech.test as select id, text from given")
        database.execute(
            "create table intents as select id, intent from given; create table runs as from outputs"
        )
        database.execute("create view third as select id, hyp from runs where system = 'old'")
    study = """
        utterances: {path: team.duckdb, table: speech.test, reference: text}
        metadata: {path: team.duckdb, table: intents, id: id}
        predictions: {path: team.duckdb, table: runs, model: system, hypothesis: hyp}
        models: {third: {table: third, hypothesis: hyp}}
        attributes: [intent]
    """
    raw = ingested(tmp_path, study, {})
    assert raw.word_errors == ERRORS | {"third": (3, 5)}
    assert raw.column("select attribute_1 from raw.utterance_attributes") == ["go", "stop"]


def test_tables_in_memory():
    columns = {"model": "system", "hypothesis": "hyp"}
    arrow = {
        "utterances": {"path": "test set", "data": pa.table(TEST_SET), "reference": "text"},
        "predictions": {"path": "outputs", "data": pa.table(LONG), **columns},
    }
    assert Raw(parse_study(arrow, Path())).word_errors == ERRORS
    apart = as_study(TEST_SET, {"reference": "text", "predictions": {"data": LONG, **columns}})
    together = as_study(LONG.merge(TEST_SET), {"reference": "text", "predictions": columns})
    assert Raw(apart).word_errors == Raw(together).word_errors == ERRORS


def test_a_source_states_its_delimiter_and_encoding(tmp_path):
    study = """
        utterances: {path: t.csv, reference: text, delimiter: '~', encoding: cp1252}
        models: {m: {hypothesis: hyp}}
    """
    raw = ingested(tmp_path, study, {"t.csv": "id~text~hyp\na~café, noir~café\n".encode("cp1252")})
    assert raw.column("select reference from raw.utterances") == ["café, noir"]


def unnamed_columns():
    header = ["id", "speaker", "accent_id", "text", "second_reference", "hyp", "other_hyp", "wer"]
    said = [f"take {n} steps to the left" for n in range(120)]
    rows = [(n, f"s{n % 24}", n % 8, text, text, text, text, n % 7 / 10) for n, text in enumerate(said)]
    people = as_csv(["speaker", "gender"], *((f"s{n}", "fm"[n % 2]) for n in range(24)))
    return {"t.csv": as_csv(header, *rows), "people.csv": people}


BARE = """
utterances: {path: t.csv, reference: text}
metadata: {path: people.csv, speaker: speaker}
models: {m: {hypothesis: hyp}}
"""


def test_a_study_takes_the_obvious_columns_and_says_so(tmp_path):
    raw = ingested(tmp_path, BARE, unnamed_columns())
    assert raw.rows("select count(distinct speaker) from raw.utterances") == [(24,)]
    assert raw.rows("select attribute, n_bins from raw.attributes") == [
        ("accent_id", None),
        ("gender", None),
        ("n_words", None),
    ]
    assert "the column 'speaker' was taken" in raw.notes
    assert "these columns were taken: 'accent_id', 'gender'" in raw.notes


def test_an_empty_list_means_no_attributes(tmp_path):
    assert ingested(tmp_path, BARE + "attributes: []", unnamed_columns()).rows("from raw.attributes") == []


def test_a_watched_group_brings_the_attributes_that_it_names(tmp_path):
    files = {
        "t.csv": as_csv(
            ["id", "who", "age", "sex", "ok"], *((n, 900 + n, 20 + n, "fm"[n % 2], 1) for n in range(9))
        )
    }
    study = """
        utterances: {path: t.csv, speaker: who}
        models: {m: {correct: ok}}
        attributes: [sex]
        watch: [speaker=903, {subgroup: "sex=f, age >= 25", tolerance: 0.05}]
    """
    raw = ingested(tmp_path, study, files)
    assert raw.rows("from raw.watch") == [(1, "speaker=903", None), (2, "sex=f, age >= 25", 0.05)]
    assert raw.rows("select attribute, origin from raw.attributes") == [
        ("sex", "given"),
        ("speaker", "watched"),
        ("age", "watched"),
    ]
    assert raw.rows("from raw.utterance_attributes")[3] == (3, "m", "903", 23.0)
