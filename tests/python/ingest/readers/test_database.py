"""Tables and views of DuckDB files, and tables in memory."""

import subprocess
import sys
from pathlib import Path

import duckdb
import pyarrow as pa
import pytest

from misheard_ingest.errors import InputError
from misheard_ingest.readers import read_source
from misheard_ingest.readers.database import table_names


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "analytics.db"
    with duckdb.connect(path) as connection:
        connection.execute('''
            create schema speech;
            create table speech.clips as select 'u1' as id, 'go' as "se""lect", {accent: 'us'} meta, 1 n;
            create view speech."Test ""set""" as from analytics.speech.clips;
            create table gone (id int);
            create view broken as from gone;
            drop table gone;
        ''')
    return path


@pytest.mark.parametrize(
    "table", ["speech.clips", "CLIPS", "analytics.speech.clips", '"speech"."clips"', 'speech.Test "set"']
)
def test_a_table_or_view_is_read_and_the_file_is_left_as_it_was(file, table):
    before = file.read_bytes()
    source = read_source(file, table=table, wanted=['se"lect', "meta.accent"])
    assert source.table.to_pylist() == [{"id": "u1", 'se"lect': "go", "meta.accent": "us"}]
    assert source.unread_columns == ("n",)
    assert file.read_bytes() == before


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (None, "Add `table`, one of 'main.broken', .*'speech.clips'"),
        ("speech.clip", "Did you mean 'speech.clips'"),
        ("(select 1 as id)", "has no table or view"),
        ("broken", "cannot be read. DuckDB says: .*gone"),
    ],
)
def test_a_table_that_cannot_be_read_is_explained(file, table, message):
    with pytest.raises(InputError, match=message):
        read_source(file, table=table)


@pytest.mark.parametrize("read_only", [False, True])
def test_a_file_that_this_process_holds_is_read_and_stays_open(file, read_only):
    with duckdb.connect(file, read_only=read_only) as held:
        assert "speech.clips" in table_names(file)
        assert held.sql("select id from speech.clips").fetchall() == [("u1",)]


def test_a_file_that_another_program_holds_is_explained(file):
    hold = "import duckdb, sys; held = duckdb.connect(sys.argv[1]); print(flush=True); sys.stdin.read()"
    pipe = subprocess.PIPE
    with subprocess.Popen([sys.executable, "-c", hold, file], stdin=pipe, stdout=pipe) as other:
        other.stdout.readline()
        with pytest.raises(InputError, match="If another program has it open"):
            read_source(file, table="clips")


def test_an_arrow_table_in_memory():
    frame = pa.table({"id": pa.array(["u1"], pa.large_string()), "meta": [{"age": 3}]})
    source = read_source(Path("clips"), frame=frame)
    assert (source.text("id").to_pylist(), source.numbers("meta.age").to_pylist()) == (["u1"], [3])
