"""What a run may drop, what it says of the study it replaces, and why a file does not open."""

import shutil
import signal
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

from factories import classified, write_study
from misheard.build import ownership
from misheard.build.dbt_process import DbtProcess
from misheard.database import connect
from misheard_ingest.errors import BuildError, InputError
from raw_studies import command


@pytest.fixture
def db(small_db, tmp_path):
    return Path(shutil.copy(small_db, tmp_path / "study.duckdb"))


def test_all_that_a_run_builds_is_marked_and_nothing_else_is_dropped(db):
    with connect(db, read_only=False) as connection:
        connection.execute("""
            create table staging.items as from main.items;
            create table stg_scores as select 1;
            create macro findings() as table select 1;
            alter table data_summary rename to last_summary;
            create table gone_mart as select 1;
            comment on table gone_mart is 'Built by Misheard as main.gone_mart.';
        """)
        assert ownership.drop_own_relations(connection, version=2) == []
        left = {relation.label for relation in ownership.relations(connection, ownership.OWN_SCHEMAS)}
    assert left == {"staging.items", "main.stg_scores", "main.findings", "main.last_summary"}


@pytest.mark.parametrize(
    ("statement", "label"),
    [
        ("create or replace view findings as select 1", "main.findings"),
        ("drop view coverage; create table Coverage as select 1", "main.Coverage"),
        ("create or replace macro release_check() as table select 1", "main.release_check"),
        ("create or replace macro mixed_up_with() as table select 1", "main.mixed_up_with"),
        ("create or replace table raw.notes as select 1", "raw.notes"),
    ],
)
def test_a_users_relation_with_a_needed_name_stops_the_run(db, tmp_path, statement, label):
    with duckdb.connect(db) as connection:
        connection.execute(statement)
    before = db.read_bytes()
    result = command("ingest", write_study(tmp_path / "new"), "--db", db)
    assert result.exit_code == 2 and f"Rename or drop {label}," in result.stderr
    assert db.read_bytes() == before


def test_replacing_a_different_study_is_said(tmp_path, monkeypatch):
    def is_said(study):
        result = command("ingest", study, "--db", tmp_path / "one.duckdb")
        assert result.exit_code == 0, result.output
        return "Replacing a different study" in result.stderr

    assert not is_said(write_study(tmp_path / "a"))
    assert not is_said(write_study(tmp_path / "a", classified(500), min_support=0.1))
    monkeypatch.chdir(tmp_path / "a")
    assert not is_said("study.yml")
    assert is_said(write_study(tmp_path / "b"))
    table = classified()
    assert is_said(write_study(tmp_path / "b", table.assign(id="other " + table.id)))


@pytest.mark.parametrize("folder", ["clock", "conflict", "permission denied"])
def test_the_reason_for_not_opening_does_not_depend_on_the_path(db, tmp_path, folder):
    (path := tmp_path / folder / "x.duckdb").parent.mkdir()
    path.write_text("id,text\n" * 2000)
    with pytest.raises(InputError, match="is not a Misheard warehouse"):
        connect(path)
    path.write_bytes(db.read_bytes()[:5000])
    with pytest.raises(InputError, match="cannot be opened, and was left"):
        connect(path)


def test_a_writer_is_named_in_this_process_or_another(db):
    with duckdb.connect(db), pytest.raises(InputError, match="open for writing"):
        connect(db)
    hold = "import duckdb, sys; held = duckdb.connect(sys.argv[1]); print(flush=True); sys.stdin.read()"
    with subprocess.Popen(
        [sys.executable, "-c", hold, db], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as p:
        p.stdout.readline()
        with pytest.raises(InputError, match="open for writing"):
            connect(db)


@pytest.mark.parametrize(
    ("broken_dbt", "cause"),
    [
        (
            "raise TypeError('not on this Python')",
            r"dbt failed on Python 3\.\d+\.\d+: TypeError: not on this",
        ),
        ("import os; os._exit(7)", r"with status 7"),
        (f"import os; os.kill(os.getpid(), {signal.SIGTERM:d})", r"signal: Terminated\S*( \d+\.)?$"),
        (f"import os; os.kill(os.getpid(), {signal.SIGKILL:d})", r"may have run out of memory"),
    ],
)
def test_a_dbt_that_dies_shows_its_cause(tmp_path, monkeypatch, broken_dbt, cause):
    (tmp_path / "dbt.py").write_text(broken_dbt)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    with DbtProcess(verbose=False) as dbt, pytest.raises(BuildError, match=cause):
        dbt.build(tmp_path)
