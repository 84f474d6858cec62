"""What BI tools rely on: plain DuckDB clients, old and new, and SQLAlchemy."""

import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
import sqlalchemy

from conftest import require
from environments import environment
from factories import built, classified, query
from misheard import Warehouse
from misheard.project import PROJECT

OLDEST = "1.4.2"  # earlier releases cannot run a stored macro that has a WITH clause
MACROS = {
    "worst_subgroups": "$model, top := 3",
    "explain_subgroup": "$model, $subgroup",
    "subgroup_utterances": "$subgroup",
    "subgroup_confusions": "$model, $subgroup",
    "subgroup_conditions": "$subgroup",
    "mixed_up_with": "$model, $subgroup",
    "compare_subgroups": "$model, $subgroup, '(all)'",
    "explain_errors": "$model, $subgroup",
    "without_suspects": "$model, $subgroup",
    "release_check": "$model, $other, tolerance := 0.02",
}


@pytest.fixture(scope="module")
def old_python(tmp_path_factory):
    try:
        return environment(tmp_path_factory.mktemp("duckdb"), f"duckdb=={OLDEST}") / "python"
    except subprocess.CalledProcessError:
        require(False, f"DuckDB {OLDEST} could not be installed")


@contextmanager
def client(python, db):
    """A function that sends SQL to one connection, held open in another process."""
    command = [python, "-I", Path(__file__).parents[1] / "support" / "plain_client.py", db]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def ask(sql):
            print(json.dumps(sql), file=process.stdin, flush=True)
            answer = json.loads(process.stdout.readline())
            assert "error" not in answer, f"{sql}: {answer['error']}"
            return answer["rows"]

        yield ask


def engine(db):
    return sqlalchemy.create_engine(
        f"duckdb:///{db}", connect_args={"read_only": True}, poolclass=sqlalchemy.NullPool
    )


def digest(ask, relation):
    """The number of rows and, for each column, its count and the sum of its numbers or lengths."""
    figures = ["count(*)"]
    for name, kind, *_ in ask(f"describe from {relation}"):
        size = f'length("{name}"::varchar)' if kind in ("VARCHAR", "TIMESTAMP") else f'"{name}"::double'
        figures += [f'count("{name}")', f"coalesce(sum({size}), 0)"]
    return ask(f"select {', '.join(figures)} from {relation}")[0]


@pytest.mark.parametrize("study", ["small_db", "artie_db"])
def test_old_and_new_clients_agree_on_every_mart_and_macro(study, old_python, tmp_path, request):
    db = shutil.copy(request.getfixturevalue(study), tmp_path / "renamed.duckdb")
    models = (PROJECT / "models" / "marts").rglob("*.sql")
    assert set(MACROS) == {path.stem for path in models if "parameters=" in path.read_text(encoding="utf-8")}
    warehouse = Warehouse(db)
    subgroup = warehouse.mart("subgroups", n_items=2).subgroup_id.min()
    names = {"$model": warehouse.models[0], "$other": warehouse.models[1], "$subgroup": subgroup}
    calls = [f"{name}({arguments})" for name, arguments in MACROS.items()]
    for placeholder, name in names.items():
        calls = [call.replace(placeholder, f"'{name}'") for call in calls]

    with client(old_python, db) as old, client(sys.executable, db) as new:
        assert old("select version()") == [[f"v{OLDEST}"]] != new("select version()")
        for relation in [*warehouse.marts, *calls]:
            assert digest(old, relation) == pytest.approx(digest(new, relation), abs=1e-6), relation
        comments = """
            select table_name, column_name, comment from duckdb_columns()
            where schema_name = 'main' and not internal order by all
        """
        assert old(comments) == new(comments)


def test_sqlalchemy_reflects_and_reads_every_mart(small_db, tmp_path):
    db = shutil.copy(small_db, tmp_path / "renamed.duckdb")
    tables, marts = sqlalchemy.MetaData(), Warehouse(db).marts
    with engine(db).connect() as connection:
        tables.reflect(connection, schema="main", views=True)
        assert {table.name for table in tables.tables.values()} == set(marts)
        for table in tables.tables.values():
            expected = query(small_db, f"from {table.name}")
            assert table.columns.keys() == list(expected.columns)
            assert all(column.type.python_type is not object for column in table.columns), table.name
            assert len(connection.execute(sqlalchemy.select(table)).all()) == len(expected)
        with pytest.raises(sqlalchemy.exc.DBAPIError, match="read-only"):
            connection.exec_driver_sql("create table mine as select 1")


def test_clients_read_throughout_a_rebuild(small_db, old_python, tmp_path):
    db = shutil.copy(small_db, tmp_path / "study.duckdb")
    sizes = """
        select (select n_utterances from study_info), max(n_utterances), (select count(*) from utterances)
        from subgroup_performance
    """
    before, after = [600] * 3, [500] * 3
    pooled, seen = engine(db), []

    def through_sqlalchemy():
        with pooled.connect() as connection:
            return list(connection.exec_driver_sql(sizes).one())

    with ExitStack() as stack, ThreadPoolExecutor() as threads:
        held = [stack.enter_context(client(python, db)) for python in (old_python, sys.executable)]
        assert [ask(sizes) for ask in held] == [[before]] * 2
        rebuild = threads.submit(built, tmp_path, classified(500))
        while not wait([rebuild], timeout=1).done:
            assert [ask(sizes) for ask in held] == [[before]] * 2
            seen.append(through_sqlalchemy())
        rebuild.result()
        assert [ask(sizes) for ask in held] == [[before]] * 2

        assert seen and all(answer in (before, after) for answer in seen)
        assert through_sqlalchemy() == after
        with client(old_python, db) as reconnected:
            assert reconnected(sizes) == [after]
