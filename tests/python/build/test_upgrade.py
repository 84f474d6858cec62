"""A warehouse that the first release wrote, by its own code from the repository's history."""

import json
import shutil
from pathlib import Path

import duckdb
import pytest

from factories import query
from first_release import run_first_release
from misheard import Warehouse
from misheard.build import ownership
from misheard.database import connect
from misheard.project import DEMO_STUDY
from raw_studies import command, run

ADDITIONS = """
    create table staging.items as select 1 as a;
    create table stg_scores as select 2 as b;
    create table raw.labels as select 3 as c;
    create view my_view as select count(*) as d from models;
    insert into estimator.tags values ('accent', 'utterance-0001', 'kept');
"""
KEPT = "select a, b, c, d, tag from staging.items, main.stg_scores, raw.labels, my_view, estimator.tags"


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    code = tmp_path_factory.mktemp("first_release")
    run_first_release(
        code, "from misheard.cli import main; main()", "run", "examples/demo/study.yml", "--db", "old.duckdb"
    )
    with duckdb.connect(code / "old.duckdb") as connection:
        assert connection.sql("select schema_version from raw.study").fetchall() == [(1,)]
        connection.execute(ADDITIONS)
    return code / "old.duckdb"


def listed(db):
    with connect(db) as connection:
        return {(r.kind, r.label) for r in ownership.relations(connection, ownership.OWN_SCHEMAS)}


def test_it_opens_whole_and_unchanged(written, tmp_path, monkeypatch):
    monkeypatch.setenv("MISHEARD_CACHE", str(tmp_path / "cache"))
    (folder := tmp_path / "read_only").mkdir()
    db = folder / "old.duckdb"
    shutil.copy(written, db)
    with duckdb.connect(db) as connection:
        connection.execute("create view staging.stg_utterances as select 'a name that is now needed'")
    before = db.read_bytes()
    db.chmod(0o444)
    folder.chmod(0o555)
    said = ""
    for arguments in (
        ["top"],
        ["compare", "wav2vec2", "whisper"],
        ["check", "wav2vec2", "whisper", "--tolerance", "0.3"],
        ["explain", "--model", "whisper"],
        ["export", "--out", tmp_path / "marts"],
        ["report", "--out", tmp_path / "report.html"],
        ["sql", KEPT, "--json"],
    ):
        result = command(*arguments, "--db", db)
        assert result.exit_code == 0, result.output
        said += result.stderr
    assert json.loads(result.stdout) == [{"a": 1, "b": 2, "c": 3, "d": 2, "tag": "kept"}]
    assert said.count("is from an earlier Misheard") == said.count("staging.stg_utterances") == 1
    for columns, mart in (
        ("model, utterance_id, numerator, denominator", "utterance_scores"),
        ("model, subgroup, n_utterances, numerator", "subgroup_performance"),
    ):
        sql = f"select {columns} from {mart} order by all"
        assert Warehouse(db).sql(sql).values.tolist() == query(db, sql).values.tolist()
    assert (db.read_bytes(), list(folder.iterdir())) == (before, [db])

    folder.chmod(0o755)
    db.chmod(0o644)
    with duckdb.connect(db) as connection:
        connection.execute("drop view staging.stg_utterances")
    run(DEMO_STUDY, db=db)
    assert not list(tmp_path.glob("cache/upgraded/*"))


def test_a_run_over_it_keeps_the_users_relations_and_no_others(written, demo_db, tmp_path):
    db = run(DEMO_STUDY, db=Path(shutil.copy(written, tmp_path)))
    assert query(db, KEPT).values.tolist() == [[1, 2, 3, 2, "kept"]]
    added = {"staging.items", "main.stg_scores", "raw.labels", "main.my_view"}
    assert {label for _, label in listed(db) ^ listed(demo_db)} == added
