"""The dbt project without `misheard run`: its commands, its tests, the gate and the docs."""

import re
import shutil
from collections import defaultdict

import duckdb
import pytest
import yaml

from dbt_commands import artifact, dbt, statuses
from dbt_studies import TAMPERINGS, awkward_classifiers, bare_recogniser, dictation_releases
from docs import write_marts
from factories import query
from misheard.build.pipeline import build, ingest
from misheard.project import PROJECT

GUIDE = (PROJECT / "docs" / "dbt.md").read_text("utf-8")
# `new` mends the noisy calls of `old`, which are half wrong. Elsewhere they differ by chance.
GATES = {
    "better_model": ({"old": "old", "new": "new", "tolerance": 0.2}, "pass"),
    "copy_with_a_quote": ({"old": "new", "new": "new's copy"}, "pass"),
    "named_metric": ({"old": "new", "new": "old", "metric": "mean(lag)", "tolerance": 5}, "pass"),
    "worse_model": ({"old": "new", "new": "old"}, "fail"),
    "worse_model_leniently": ({"old": "new", "new": "old", "allow_inconclusive": True}, "fail"),
    "unsure": ({"old": "old", "new": "new", "tolerance": 0}, "fail"),
    "unsure_leniently": ({"old": "old", "new": "new", "tolerance": 0, "allow_inconclusive": True}, "pass"),
    "unsure_by_text": ({"old": "old", "new": "new", "tolerance": "0", "allow_inconclusive": "false"}, "fail"),
    "no_value": ({"old": "old", "new": "new", "metric": "precision(help)"}, "fail"),
    "misspelt_model": ({"old": "old", "new": "nwe", "allow_inconclusive": True}, "fail"),
    "misspelt_metric": ({"old": "new", "new": "new's copy", "metric": "acuracy"}, "fail"),
    "name_like_sql": ({"old": "new", "new": "x' or '' = '"}, "fail"),
    "tolerance_in_points": ({"old": "new", "new": "old", "tolerance": 2}, "fail"),
    "tolerance_not_a_number": ({"old": "new", "new": "old", "tolerance": "nan"}, "fail"),
}


def from_guide(start):
    """The guide's code block that starts so."""
    return re.search(rf"```\w+\n({re.escape(start)}.*?)```", GUIDE, re.DOTALL)[1]


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """A copy of the project with the guide's own model, after `misheard ingest` and `dbt run`."""
    folder = tmp_path_factory.mktemp("dbt") / "misheard"
    for name in ("models", "macros", "tests/dbt"):
        shutil.copytree(PROJECT / name, folder / name)
    for name in ("dbt_project.yml", "profiles.yml"):
        shutil.copy(PROJECT / name, folder)
    (folder / "models/team").mkdir()
    (folder / "models/team/weak_spots.sql").write_text(from_guide("select model"))
    ingest(awkward_classifiers(folder / "study"), folder / "speech.duckdb")
    dbt(folder, folder / "speech.duckdb", "run")
    return folder


@pytest.fixture(scope="module")
def db(clone):
    return clone / "speech.duckdb"


@pytest.fixture(scope="module")
def nodes(clone, db):
    """Misheard's models and tests by name, as `dbt docs generate` compiles them."""
    dbt(clone, db, "docs", "generate")
    found = artifact(clone, "manifest")["nodes"].values()
    return {node["name"]: node for node in found if node["name"] != "weak_spots"}


@pytest.fixture(scope="module")
def data_tests(nodes):
    return {name: node for name, node in nodes.items() if node["resource_type"] == "test"}


@pytest.fixture(scope="module")
def marts(nodes):
    return {name: n for name, n in nodes.items() if n["resource_type"] == "model" and n["fqn"][1] == "marts"}


@pytest.fixture(scope="module")
def rebuilt_db(clone, db):
    """The same warehouse, renamed, after `misheard run` of another study."""
    copy = shutil.copy(db, clone / "rebuilt.duckdb")
    build(bare_recogniser(clone / "bare"), copy)
    return copy


@pytest.fixture(scope="module")
def dictation_db(shared_db):
    return shared_db("dictation_releases", dictation_releases)


@pytest.fixture(scope="module")
def editable(db, rebuilt_db, dictation_db):
    """Each warehouse in memory, with its models as tables."""
    connections = []
    for path in (db, rebuilt_db, dictation_db):
        connection = duckdb.connect()
        connection.execute(f"attach '{path}' as built (read_only); use built")
        upstream = "from information_schema.tables where table_schema in ('staging', 'intermediate')"
        tables = [("main", name) for name in relations(path)]
        tables += connection.execute(f"select table_schema, table_name {upstream}").fetchall()
        for schema, name in tables:
            connection.execute(f"create schema if not exists memory.{schema}")
            connection.execute(f"create table memory.{schema}.{name} as from {schema}.{name}")
        connections.append(connection.execute("use memory; detach built"))
    return connections


def is_macro(mart):
    return mart["config"]["materialized"] == "replaced_function"


def relations(db):
    names = query(db, "select table_name from information_schema.tables where table_schema = 'main'")
    return set(names.table_name) - {"weak_spots"}


def catches(connection, test, tampering):
    assert not connection.execute(test["compiled_code"]).fetchall()
    try:
        return bool(connection.execute(f"begin; {tampering}; {test['compiled_code']}").fetchall())
    finally:
        connection.rollback()


def test_dbt_test_passes_on_an_awkward_study(clone, db):
    dbt(clone, db, "test")
    assert set(statuses(clone).values()) == {"pass"}
    assert {*TAMPERINGS, "int_scores"} <= set(statuses(clone))  # a unit test goes by its model's name


@pytest.mark.parametrize("warehouse", ["rebuilt_db", "fsc_db", "artie_db"])
def test_the_data_tests_pass_on_other_studies(data_tests, warehouse, request):
    path = request.getfixturevalue(warehouse)
    assert [name for name, test in data_tests.items() if len(query(path, test["compiled_code"]))] == []


@pytest.mark.parametrize(
    ("name", "tampering"), [(name, sql) for name in TAMPERINGS for sql in TAMPERINGS[name]]
)
def test_a_tampered_warehouse_fails(data_tests, editable, name, tampering):
    assert any(catches(connection, data_tests[name], tampering) for connection in editable)


def test_every_singular_test_has_a_tampering(data_tests):
    assert {name for name, test in data_tests.items() if "test_metadata" not in test} == set(TAMPERINGS)


def test_every_mart_has_a_key_that_catches_a_repeat(data_tests, marts, editable):
    keys = {
        test["refs"][0]["name"]: test for name, test in data_tests.items() if name.startswith("unique_key")
    }
    exempt = {name for name, mart in marts.items() if is_macro(mart) or mart["fqn"][2] == "estimator"}
    assert set(marts) - exempt - set(keys) == {"study_info"}
    for mart in set(keys) - exempt:
        assert any(catches(c, keys[mart], f"insert into {mart} from {mart}") for c in editable), mart
    assert catches(editable[0], keys["models"], "update models set model = null where model_order = 1")


def test_the_models_flow_one_way(clone, nodes):
    layers = ["source", "staging", "intermediate", "marts"]
    models = {node["unique_id"]: node for node in nodes.values() if node["resource_type"] == "model"}
    staged = []
    for name, model in models.items():
        layer, parents = model["fqn"][1], model["depends_on"]["nodes"]
        assert re.match("replaced_|ephemeral", model["config"]["materialized"]), name
        read = {models[parent]["fqn"][1] if parent in models else "source" for parent in parents}
        if layer == "staging":
            assert read == {"source"}, name
            staged += parents
        else:
            assert read and read <= set(layers[1 : layers.index(layer) + 1]), name
    assert sorted(staged) == sorted(artifact(clone, "manifest")["sources"])


def test_one_test_runs_in_every_build(data_tests):
    assert [name for name, test in data_tests.items() if "every_build" in test["tags"]] == [
        "sums_hold_together"
    ]


def test_an_analysts_model_builds_and_outlives_a_run(db, rebuilt_db):
    assert "channel=call" in query(db, "from weak_spots where model = 'old'").subgroup[0]
    assert query(rebuilt_db, "from weak_spots").empty  # still there, and on the new study


def test_another_project_uses_the_marts_and_the_gate(clone, db):
    other = clone.with_name("analytics")
    (other / "models").mkdir(parents=True)
    gate = yaml.safe_load(from_guide("sources:"))
    gate["sources"][0]["tables"][0]["data_tests"] += [
        {"misheard.release_gate": {"name": name, "arguments": given}} for name, (given, _) in GATES.items()
    ]
    files = {
        "dbt_project.yml": "{name: analytics, profile: analytics, models: {+materialized: table}}",
        "packages.yml": from_guide("packages:"),
        "profiles.yml": from_guide("analytics:"),
        "models/gate.yml": yaml.safe_dump(gate),
        "models/worst.sql": "select * from {{ ref('misheard', 'findings') }}",
    }
    for name, text in files.items():
        (other / name).write_text(text)
    copy = shutil.copy(db, other)
    dbt(other, copy, "deps")
    dbt(other, copy, "build", "--select", "package:this", status=1)
    expected = {name: status for name, (_, status) in GATES.items()}
    assert statuses(other) == expected | {"worst": "success", "new_is_safe": "fail"}


def test_marts_have_scalar_columns_with_comments(rebuilt_db):
    columns = query(
        rebuilt_db,
        """select table_name, column_name, data_type, comment from duckdb_columns()
        where schema_name = 'main' and not internal and table_name != 'weak_spots'""",
    )
    scalars = ["VARCHAR", "DOUBLE", "BIGINT", "INTEGER", "BOOLEAN", "TIMESTAMP"]
    assert (
        columns[~columns.data_type.isin(scalars) | (columns.comment.fillna("") == "")].values.tolist() == []
    )
    described = query(
        rebuilt_db,
        """select table_name from duckdb_tables() where comment not like 'Built by%'
        union select view_name from duckdb_views() where comment not like 'Built by%'""",
    )
    assert relations(rebuilt_db) - set(described.table_name) == set()


def test_stored_macros_have_comments(rebuilt_db, marts):
    macros = query(rebuilt_db, "from duckdb_functions() where function_type = 'table_macro' and not internal")
    assert dict(zip(macros.function_name, macros.comment, strict=True)) == {
        name: f"{mart['description'].strip()}\n\nBuilt by Misheard as main.{name}."
        for name, mart in marts.items()
        if is_macro(mart)
    }


def test_documented_columns_are_the_real_ones(db, marts):
    assert {name for name, mart in marts.items() if not is_macro(mart)} == relations(db)
    for name, mart in marts.items():
        example = mart["description"].partition("\n\n    ")[2]
        real = query(db, example if is_macro(mart) else f"from {name} limit 0")
        assert list(mart["columns"]) == list(real.columns), name


def test_every_model_and_source_is_described(clone, db, nodes):
    """A staging model is its source, unchanged, and so is described there."""
    models = [n for n in nodes.values() if n["resource_type"] == "model" and n["fqn"][1] != "staging"]
    assert [model["name"] for model in models if not model["description"]] == []
    sources = artifact(clone, "manifest")["sources"].values()
    tables = query(db, "from information_schema.tables where table_schema in ('raw', 'estimator')")
    assert {(s["schema"], s["name"]) for s in sources if s["description"]} == set(
        zip(tables.table_schema, tables.table_name, strict=True)
    )


def test_a_column_name_has_one_description(marts):
    meanings = defaultdict(set)
    for mart in marts.values():
        for name, column in mart["columns"].items():
            meanings[name].add(column["description"])
    assert {name for name, found in meanings.items() if len(found) > 1} == set()


def test_the_reference_page_is_up_to_date(marts):
    page = write_marts.PAGE.read_text("utf-8")
    assert page == write_marts.page(), "run: python docs/write_marts.py"
    assert set(re.findall(r"^### (\w+)", page, re.MULTILINE)) == set(marts)


@pytest.mark.parametrize("example", re.findall(r"```sql\n(.*?)```", write_marts.page(), re.DOTALL))
def test_the_reference_pages_examples_give_rows(db, rebuilt_db, dictation_db, example):
    assert any(len(query(path, example)) for path in (db, rebuilt_db, dictation_db))
