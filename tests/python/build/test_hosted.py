"""Misheard as a package of a user's own dbt project: examples/dbt_project, with every name ours taken."""

import json
import shutil

import duckdb
import pytest
import yaml

from dbt_commands import artifact, dbt, statuses
from factories import query, write_study
from misheard import Warehouse
from misheard.project import PROJECT, model_names
from raw_studies import command

JINJA = "{{ 1 / 0 }} it's"
TAKEN = sorted(model_names() - {"utterances"} | {"raw_tables", "study_settings"})
THEIRS = """
    create schema raw; create schema staging; create schema intermediate; create schema estimator;
    create table raw.study as select 1 as patient;
    create table raw.attributes as select 2 as colour;
    create table staging.stg_study as select 3 as n;
    create table estimator.estimates as select 4 as price;
    create table raw.voices as select format('voice-{:02d}', n) as voice, 'team ' || n % 2 as team
        from range(100) as numbers(n);
"""
MACROS = """
    {% macro generate_schema_name(custom, node) %}{{ target.schema }}{% endmacro %}
    {% macro ratio(a, b) %}their_own_ratio{% endmacro %}
    {% macro rows_of() %}{% endmacro %}
"""


def host_project(folder, names, edit):
    project = folder / "dbt_project"
    leftovers = shutil.ignore_patterns("dbt_packages", "target", "package-lock.yml", "*.duckdb")
    shutil.copytree(PROJECT / "examples/dbt_project", project, ignore=leftovers)
    (folder / "demo").symlink_to(PROJECT / "examples/demo")
    (project / "dbt_packages").mkdir()
    (project / "dbt_packages/misheard").symlink_to(PROJECT)  # as `dbt deps` does
    settings = yaml.safe_load((project / "dbt_project.yml").read_text())
    settings["models"] = {"+schema": "theirs"}  # this reaches packages too
    edit(settings)
    sources = [{"name": "raw", "tables": [{"name": name} for name in ("study", "utterances", "voices")]}]
    (project / "macros").mkdir()
    files = {f"models/{name}.sql": "select 'theirs' as owner" for name in names} | {
        "dbt_project.yml": yaml.safe_dump(settings),
        "models/_sources.yml": yaml.safe_dump({"sources": sources}),
        "macros/theirs.sql": MACROS,
    }
    for name, text in files.items():
        (project / name).write_text(text)
    with duckdb.connect(project / "analytics.duckdb") as connection:
        connection.execute(THEIRS)
    return project, project / "analytics.duckdb"


def assert_theirs_is_whole(db, names):
    with duckdb.connect(db, read_only=True) as connection:
        for name in names:
            assert connection.sql(f"from main.{name}").fetchall() == [("theirs",)]
        tables = "raw.study, raw.attributes, staging.stg_study, estimator.estimates"
        assert connection.sql(f"from {tables}").fetchall() == [(1, 2, 3, 4)]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    def edit(settings):
        settings["vars"]["misheard"] |= {
            "metadata": [{"table": "raw.voices", "speaker": "voice"}],
            "replace": {JINJA: "table", "table": "table"},
        }
        settings["vars"]["misheard"]["attributes"].append("team")

    project, db = host_project(tmp_path_factory.mktemp("hosted"), TAKEN, edit)
    dbt(project, db, "compile")
    dbt(project, db, "build")
    return project, db, statuses(project)


def test_one_build_makes_the_marts_and_passes_the_gate(built, demo_db):
    _, db, results = built
    assert set(results.values()) == {"success", "pass"}
    assert results["whisper_is_safe"] == results["sums_hold_together"] == "pass"
    overall = "select model, metric_value, value_low from {}.model_performance order by model"
    assert query(db, overall.format("main_misheard")).equals(query(demo_db, overall.format("main")))
    assert len(query(db, "from weak_spots")) and len(
        query(db, "from main_misheard.items where attribute = 'team'")
    )
    assert JINJA in json.loads(query(db, "from main_misheard.study_info").settings[0])["replace"]
    assert_theirs_is_whole(db, TAKEN)


def test_the_lineage_starts_at_the_users_models(built):
    project, db, _ = built
    dbt(project, db, "docs", "generate")
    parents = artifact(project, "manifest")["parent_map"]
    from_the_host = {
        node: {parent for parent in found if parent.split(".")[1] == "analytics"}
        for node, found in parents.items()
        if node.split(".")[1] == "misheard"
    }
    assert {node: found for node, found in from_the_host.items() if found} == {
        "model.misheard.study_settings": {
            "model.analytics.utterances",
            "model.analytics.transcripts",
            "source.analytics.raw.voices",
        }
    }
    assert "model.misheard.raw_tables" in parents["model.misheard.stg_utterances"]
    assert "model.misheard.findings" in artifact(project, "catalog")["nodes"]


def test_commands_read_the_database_and_run_leaves_it(built, tmp_path):
    _, db, _ = built
    before = db.read_bytes()
    for arguments in (
        ["top"],
        ["compare", "wav2vec2", "whisper"],
        ["check", "wav2vec2", "whisper", "--tolerance", "0.05"],
        ["explain", "--model", "whisper"],
        ["sql", "select owner from findings join weak_spots using (model), main.findings as theirs"],
        ["export", "--out", tmp_path / "marts"],
        ["report", "--out", tmp_path / "report.html"],
    ):
        result = command(*arguments, "--db", db)
        assert result.exit_code == 0, result.output
    warehouse = Warehouse(db)
    assert len(warehouse.mart("utterances")) == 1500 and len(set(warehouse.marts)) == len(warehouse.marts)
    refused = command("run", PROJECT / "examples/demo/study.yml", "--db", db)
    assert refused.exit_code == 2 and "dbt build" in refused.output
    assert db.read_bytes() == before


def test_a_rerun_follows_the_models_and_replaces_only_its_own(built, tmp_path):
    project = shutil.copytree(built[0].parent, tmp_path / "copy", symlinks=True) / "dbt_project"
    db = project / "analytics.duckdb"
    for name in ("utterances", "transcripts"):
        model = project / f"models/{name}.sql"
        model.write_text(f"from ({model.read_text()}) where id <= 'utterance-1000'")
    with duckdb.connect(db) as connection:
        connection.execute("""
            create or replace view main_misheard.speaker_gain as select 'mine' as owner;
            insert into main_misheard_estimator.tags values ('accent', 'utterance-0001', 'kept');
        """)
    log = dbt(project, db, "run", "--select", "+package:misheard", status=1)
    assert [name for name, status in statuses(project).items() if status != "success"] == ["speaker_gain"]
    assert "main_misheard.speaker_gain is in the way" in log
    kept = (
        "select n_utterances, owner, tag from main_misheard.study_info, main_misheard.speaker_gain, {}.tags"
    )
    assert query(db, kept.format("main_misheard_estimator")).values.tolist() == [[1000, "mine", "kept"]]

    study = {"utterances": {"table": "utterances", "id": "idd"}, "models": {"m": {"correct": "x"}}}
    log = dbt(
        project, db, "run", "-s", "+misheard.ingest", "--vars", json.dumps({"misheard": study}), status=1
    )
    assert "Did you mean 'id'?" in log and "Traceback" not in log


def test_without_a_study_the_package_does_nothing(tmp_path):
    names = ["items", "findings"]
    project, db = host_project(tmp_path, names, lambda settings: settings.pop("vars"))
    (project / "models/weak_spots.sql").unlink()
    (project / "models/_models.yml").unlink()
    dbt(project, db, "build")
    assert_theirs_is_whole(db, names)
    assert len(query(db, "from information_schema.tables")) == THEIRS.count("create table") + len(names) + 2


def test_without_a_study_it_builds_on_what_ingest_wrote(tmp_path):
    project = tmp_path / "guest"
    (project / "models").mkdir(parents=True)
    (project / "dbt_packages").mkdir()
    (project / "dbt_packages/misheard").symlink_to(PROJECT)
    for name in ("packages.yml", "profiles.yml"):
        shutil.copy(PROJECT / "examples/dbt_project" / name, project)
    (project / "dbt_project.yml").write_text("{name: guest, profile: analytics}")
    (project / "models/mine.sql").write_text("from {{ ref('misheard', 'study_info') }}")
    db = project / "analytics.duckdb"
    assert command("ingest", write_study(tmp_path / "study"), "--db", db).exit_code == 0
    dbt(project, db, "run")
    assert query(db, "from mine").n_utterances.tolist() == [600]
    assert {"findings", "utterances"} <= set(Warehouse(db).marts)


def test_two_targets_in_one_file_are_not_guessed_between(built, tmp_path, monkeypatch):
    db = shutil.copy(built[1], tmp_path)
    with duckdb.connect(db) as connection:
        connection.execute("create schema dev_misheard_raw")
        connection.execute("create table dev_misheard_raw.study as from main_misheard_raw.study")
    assert (
        "Set MISHEARD_SCHEMA to one of 'dev_misheard', 'main_misheard'" in command("top", "--db", db).output
    )
    monkeypatch.setenv("MISHEARD_SCHEMA", "main_misheard")
    assert command("top", "--db", db).exit_code == 0
