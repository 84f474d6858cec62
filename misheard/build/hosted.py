"""Ingest inside a user's dbt project, for models/ingest/raw_tables.py: from their models to raw tables."""

import json
import os
from functools import cache
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
import yaml
from duckdb import DuckDBPyConnection

from misheard.build import ownership
from misheard.database import quoted
from misheard.project import DEFAULT_DB
from misheard_analysis.ingestion import ingest_study
from misheard_ingest.errors import InputError
from misheard_ingest.raw.tables import create_estimator_tables, raw_table_names
from misheard_ingest.study.loading import parse_study
from misheard_ingest.study.settings import Study

_PATH = "select path from duckdb_databases() where database_name = current_database()"


def write_raw_tables(session: DuckDBPyConnection, settings: duckdb.DuckDBPyRelation) -> pa.Table:
    """Returns what was wrong with the input, for a hook to raise. From here, dbt would show a traceback."""
    [(text, folder, marts_schema)] = settings.fetchall()
    refusal = None
    with session.cursor() as host:
        try:
            _ingest(host, _study(host, text, Path(os.path.relpath(folder))), marts_schema)
        except InputError as error:
            refusal = str(error)
    return pa.table({"refusal": pa.array([refusal], pa.string())})


def _study(host: DuckDBPyConnection, text: str, folder: Path) -> Study:
    read = cache(lambda relation: host.sql(f"from {relation}").to_arrow_table())

    def with_data(section: dict[str, Any]) -> dict[str, Any]:
        if "dbt_relation" in section:
            section["data"] = read(section.pop("dbt_relation"))
        return section

    # Through JSON, so that a name which YAML took for a number or a date is text again.
    settings = json.loads(json.dumps(yaml.safe_load(text), default=str), object_hook=with_data)
    return parse_study(settings, folder, "the var misheard")


def _ingest(host: DuckDBPyConnection, study: Study, marts_schema: str) -> None:
    """In a database of its own, as ingest writes to `raw` and `estimator`, which may be the host's names."""
    raw, estimator = f"{marts_schema}_raw", f"{marts_schema}_estimator"
    existing = ownership.relations(host, [raw, estimator])
    [(path,)] = host.execute(_PATH).fetchall()
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as scratch:
        create_estimator_tables(scratch)
        origins = {(raw, name): f"raw.{name}" for name in raw_table_names()}
        origins |= {(estimator, t.name): t.label for t in ownership.relations(scratch, ["estimator"])}
        for relation in existing:
            origin = origins.get((relation.schema, relation.name.lower()))
            if origin and not relation.is_marked:
                raise InputError(f"{relation.label} is in the way, and was left as it is. Rename it.")
            if origin and relation.schema == estimator:
                _copy(host, quoted(estimator, relation.name), scratch, f"insert into {origin} by name")
        ingest_study(scratch, study, Path(path or DEFAULT_DB))

        host.begin()
        for relation in existing:
            if relation.is_marked:
                ownership.drop(host, relation)
        for (schema, name), origin in origins.items():
            host.execute(f"create schema if not exists {quoted(schema)}")
            _copy(scratch, origin, host, f"create table {quoted(schema, name)} as")
            ownership.mark_table(host, schema, name)
        host.commit()


def _copy(source: DuckDBPyConnection, table: str, target: DuckDBPyConnection, statement: str) -> None:
    target.register("misheard_rows", source.sql(f"from {table}").to_arrow_table())
    target.execute(f"{statement} from misheard_rows")
    target.unregister("misheard_rows")
