"""Whatever happens to a run, the warehouse is the old one or the new one, whole, and the next run works.

For a longer search: KILLS=50 pytest tests/python/build/test_publishing.py -k killed
"""

import os
import random
import resource
import shutil
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import duckdb
import psutil
import pytest

from factories import MISHEARD, classified, misheard, query, write_study

KILLS = int(os.environ.get("KILLS", 5))
OLD, NEW = 600, 500


@pytest.fixture
def db(small_db, tmp_path):
    return Path(shutil.copy(small_db, tmp_path / "study.duckdb"))


@pytest.fixture
def study(tmp_path):
    return write_study(tmp_path / "new", classified(NEW))


def size_of(db):
    """The utterances, as counted by every layer."""
    [counts] = query(
        db,
        """
        select
            (select count(*) from utterances),
            (select max(n_utterances) from subgroup_performance),
            (select max(n_utterances) from model_gain),
            (select max(n_utterances) from subgroups where exists (from gain_shapley))
        """,
    ).values
    assert len(set(counts)) == 1
    return counts[0]


def started(study, db):
    return subprocess.Popen(
        [MISHEARD, "run", study, "--db", db],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        # A shell starts a background job with SIGINT ignored, which children inherit.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def building(study, db):
    """A run that has begun to write."""
    run = started(study, db)
    while not list(db.parent.glob(".*.misheard/*.duckdb.wal")):
        assert run.poll() is None
        time.sleep(0.005)
    return run


def test_a_run_killed_at_any_moment(study, db, small_db):
    began = time.monotonic()
    assert misheard("run", study, "--db", db).returncode == 0
    duration, moments = time.monotonic() - began, random.Random(0)
    for kill in range(KILLS):
        shutil.copy(small_db, db)
        with started(study, db) as run:
            time.sleep(duration * (kill + moments.random()) / KILLS)
            children = psutil.Process(run.pid).children(recursive=True)
            run.kill()
        assert size_of(db) in (OLD, NEW)
        for child in children:
            with suppress(psutil.NoSuchProcess):
                while child.status() != psutil.STATUS_ZOMBIE:  # dbt must not outlive the command
                    assert time.monotonic() - began < 60 * (KILLS + 1)
                    time.sleep(0.01)
    assert misheard("run", study, "--db", db).returncode == 0
    assert size_of(db) == NEW
    assert not list(db.parent.glob(".*.misheard"))


def test_ctrl_c_leaves_the_warehouse_and_nothing_else(study, db):
    run = building(study, db)
    run.send_signal(signal.SIGINT)
    _, errors = run.communicate()
    assert (run.returncode, errors.decode().strip()) == (130, "Stopped.")
    assert size_of(db) == OLD
    assert not list(db.parent.glob(".*.misheard"))


@pytest.mark.parametrize("room", [0.5, 1.0])
def test_a_full_disk(study, db, room):
    """A limit on file size stands in for it. The first stops the copy, and the second the build."""
    limit = int(room * db.stat().st_size)
    table = classified(100_000)
    run = misheard(
        "run",
        write_study(study.parent, table),
        "--db",
        db,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )
    assert run.returncode == 2
    assert "left as it was" in run.stderr and "too large" in run.stderr and "Traceback" not in run.stderr
    assert size_of(db) == OLD
    assert not list(db.parent.glob(".*.misheard"))


def test_a_second_run_is_turned_away_and_readers_are_not(study, db):
    with duckdb.connect(db, read_only=True) as reader, building(study, db) as first:
        first.send_signal(signal.SIGSTOP)
        second = misheard("run", study, "--db", db)
        assert misheard("top", "--db", db).returncode == 0
        first.send_signal(signal.SIGCONT)
        first.communicate()
        assert reader.execute("select count(*) from utterances").fetchall() == [(OLD,)]
    assert (first.returncode, second.returncode) == (0, 2)
    assert "Another run is building" in second.stderr
    assert size_of(db) == NEW


def test_analysts_work_survives(study, db):
    with duckdb.connect(db) as analyst:
        analyst.execute("""
            create table notes as select subgroup_id, 'seen' as note
                from subgroups where subgroup = 'noise=noisy';
            create view annotated as from subgroups join notes using (subgroup_id);
            create schema mine;
            create macro mine.twice(x) as 2 * x;
            create table raw.labels as select 7 as n;
        """)
    db.chmod(0o640)
    assert misheard("run", study, "--db", db).returncode == 0
    found = query(
        db, "select subgroup, n_utterances, mine.twice(n) from annotated, raw.labels"
    ).values.tolist()
    assert found == [["noise=noisy", (classified(NEW).noise == "noisy").sum(), 14]]
    assert db.stat().st_mode & 0o777 == 0o640


def test_a_writer_is_not_overwritten(study, db):
    with duckdb.connect(db):
        run = misheard("run", study, "--db", db)
    assert run.returncode == 2 and "open for writing" in run.stderr
    assert size_of(db) == OLD


def other_database(path):
    with duckdb.connect(path) as connection:
        connection.execute("create schema raw; create table raw.study as select 1 as patient")


def newer_warehouse(path):
    with duckdb.connect(path) as connection:
        connection.execute(
            "create schema raw; create table raw.study as select 99 schema_version, '9' misheard_version"
        )


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (lambda path: path.write_text("id,text\n1,hello\n"), "is not a Misheard warehouse"),
        (other_database, "is not a Misheard warehouse"),
        (newer_warehouse, "newer Misheard"),
    ],
)
def test_other_files_are_left_alone(study, tmp_path, write, message):
    write(path := tmp_path / "precious.duckdb")
    before = path.read_bytes()
    for command in (["run", study], ["top"]):
        run = misheard(*command, "--db", path)
        assert run.returncode == 2 and message in run.stderr
    assert path.read_bytes() == before


def test_a_name_that_clients_would_take_for_a_schema_is_refused(study, tmp_path):
    run = misheard("run", study, "--db", tmp_path / "Staging.duckdb")
    assert run.returncode == 2 and "Staging_speech.duckdb" in run.stderr
    assert not (tmp_path / "Staging.duckdb").exists()
