"""A build from the cached template gives what dbt alone gives, and a bad template is never used."""

import os
import shutil

import duckdb
import pytest

from factories import query, write_study
from misheard.build.pipeline import build
from misheard.build.template import Template, TemplateFile
from misheard.project import DEMO_STUDY, PROJECT

TEMPLATE = Template(b"parsed", {}, ["model.misheard.findings"], b"create view findings as select 1;")
# DuckDB prints the names after EXCLUDE in no fixed order.
CATALOG = r"""
    select * replace (regexp_replace(sql, 'EXCLUDE \(.*?\)', '', 'g') as sql) from (
        select schema_name, table_name, sql, comment from duckdb_tables()
        union all select schema_name, view_name, sql, comment from duckdb_views() where not internal
        union all select schema_name, function_name, macro_definition, comment
            from duckdb_functions() where not internal
        union all select schema_name, table_name, column_name || data_type, comment
            from duckdb_columns() where not internal
    )
    order by all
"""


def test_a_template_from_another_study_changes_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("MISHEARD_CACHE", str(tmp_path / "cache"))
    study = write_study(tmp_path / "study")
    build(study, cold := tmp_path / "cold.duckdb")
    views = TemplateFile().load().views
    assert "model.misheard.findings" in views
    assert "model.misheard.utterance_items" not in views  # it has a line for each attribute

    TemplateFile().path.unlink()
    build(DEMO_STUDY, tmp_path / "demo.duckdb")
    assert sorted(TemplateFile().load().views) == sorted(views)
    build(study, warm := tmp_path / "warm.duckdb")
    assert query(warm, CATALOG).equals(query(cold, CATALOG))
    findings = "select model, subgroup, n_utterances from findings order by all"
    assert query(warm, findings).equals(query(cold, findings))


def test_it_holds_nothing_of_the_warehouse_that_it_came_from(tmp_path, monkeypatch):
    build(study := write_study(tmp_path / "study"), db := tmp_path / "speech.duckdb")
    with duckdb.connect(db) as connection:
        connection.execute("""
            create schema "secret, a"; create view secret_view as from findings;
            create macro secret_macro() as 1; create type secret_type as enum ('secret')
        """)
    monkeypatch.setenv("MISHEARD_CACHE", str(tmp_path / "cache"))
    build(study, db)
    template = TemplateFile().load()
    assert b"findings" in template.database
    assert b"secret" not in template.database


def test_a_dot_env_file_does_not_redirect_dbt(tmp_path, monkeypatch):
    (tmp_path / ".env").write_text(f"DBT_TARGET=prod\nMISHEARD_DB={tmp_path / 'other.duckdb'}\n")
    monkeypatch.chdir(tmp_path)
    build(write_study(tmp_path / "study"), db := tmp_path / "speech.duckdb")
    assert len(query(db, "from model_performance"))
    assert not (tmp_path / "other.duckdb").exists()


def test_a_model_of_ones_own_in_a_clone_is_rebuilt_on_each_run(tmp_path, monkeypatch):
    clone, db = tmp_path / "clone", tmp_path / "speech.duckdb"
    for part in ("misheard", "models", "macros", "profiles"):
        shutil.copytree(PROJECT / part, clone / part)
    shutil.copy(PROJECT / "dbt_project.yml", clone)
    shutil.copytree(PROJECT / "tests" / "dbt", clone / "tests" / "dbt")
    (team := clone / "models" / "team").mkdir()
    (team / "listed.sql").write_text("select model from {{ ref('models') }}")
    (team / "kept.sql").write_text("{{ config(materialized='table') }} select * from {{ ref('listed') }}")
    monkeypatch.setenv("PYTHONPATH", str(clone))  # where dbt's process then finds the project
    monkeypatch.setenv("MISHEARD_CACHE", str(tmp_path / "cache"))
    for study in (write_study(tmp_path / "study"), DEMO_STUDY):
        build(study, db)
        assert sorted(query(db, "from kept").model) == sorted(query(db, "from models").model)


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setenv("MISHEARD_CACHE", str(tmp_path / "cache"))
    (tmp_path / "models").mkdir()
    (tmp_path / "models" / "findings.sql").write_text("select 1")
    TemplateFile(tmp_path).save(TEMPLATE)
    assert TemplateFile(tmp_path).load() == TEMPLATE
    return tmp_path


@pytest.mark.parametrize("file", ["models/findings.sql", "models/new.py", "macros/m.sql", "dbt_project.yml"])
def test_a_change_to_the_project_outdates_it(project, file):
    during_a_build = TemplateFile(project)
    (project / file).parent.mkdir(exist_ok=True)
    (project / file).write_text("select 2")
    assert TemplateFile(project).load() is None
    during_a_build.path.unlink()
    during_a_build.save(TEMPLATE)
    assert not during_a_build.path.exists()


def test_another_dbt_outdates_it(project, monkeypatch):
    monkeypatch.setattr("misheard.build.template.version", lambda library: "99")
    assert TemplateFile(project).load() is None


@pytest.mark.parametrize(
    "damage", [lambda whole: b"", lambda whole: whole[:-1], lambda whole: whole.replace(b"t 1", b"t 2")]
)
def test_a_damaged_one_is_ignored(project, damage):
    kept = TemplateFile(project)
    kept.path.write_bytes(damage(kept.path.read_bytes()))
    assert kept.load() is None


def test_another_users_is_ignored(project, monkeypatch):
    other = os.getuid() + 1
    monkeypatch.setattr(os, "getuid", lambda: other)
    assert TemplateFile(project).load() is None


def test_a_cache_that_cannot_be_written_is_no_fault(project, monkeypatch):
    monkeypatch.setenv("MISHEARD_CACHE", str(project / "models" / "findings.sql"))
    TemplateFile(project).save(TEMPLATE)
    assert TemplateFile(project).load() is None
