"""Tells Misheard's relations from the user's, even in Misheard's own schemas.

The proof is a mark at the end of a relation's comment. macros/project/ownership.sql gives it to the models.
"""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from misheard.build import format_1
from misheard.database import quoted
from misheard.project import model_files
from misheard_ingest.raw.tables import raw_table_names

OWN_SCHEMAS = ("raw", "staging", "intermediate", "main")


class Relation(NamedTuple):
    kind: str
    schema: str
    name: str
    comment: str

    @property
    def label(self) -> str:
        return f"{self.schema}.{self.name}"

    @property
    def is_marked(self) -> bool:
        return self.comment.endswith(_mark(self.schema, self.name))

    @property
    def is_of_format_1(self) -> bool:
        """By name and kind. A mart also had a description, which one that a user put in its place lacks."""
        names = format_1.RELATIONS.get((self.schema, self.kind), "").split()
        return self.name in names and (self.schema != "main" or bool(self.comment))


def relations(connection: DuckDBPyConnection, schemas: Collection[str]) -> list[Relation]:
    found = connection.execute("""
        select kind, schema_name, name, coalesce(comment, '') from (
            select 'table' as kind, database_name, schema_name, table_name as name, comment
            from duckdb_tables()
            union
            select 'view', database_name, schema_name, view_name, comment from duckdb_views()
            union
            select 'macro table', database_name, schema_name, function_name, comment from duckdb_functions()
            where function_type = 'table_macro'
        )
        where database_name = current_database() order by all
    """).fetchall()
    wanted = {schema.lower() for schema in schemas}
    return [Relation(*row) for row in found if row[1].lower() in wanted]


def drop(connection: DuckDBPyConnection, relation: Relation) -> None:
    connection.execute(f"drop {relation.kind} {quoted(relation.schema, relation.name)}")


def drop_own_relations(connection: DuckDBPyConnection, version: int) -> list[Relation]:
    """Empty a warehouse of Misheard's relations. Returns the user's that hold a name which a build needs."""
    needed = {("raw", name, False) for name in raw_table_names()} | {
        ("main" if layer == "marts" else layer, path.stem, _is_stored_macro(path))
        for layer, path in model_files()
    }
    in_the_way = []
    for relation in relations(connection, OWN_SCHEMAS):
        if relation.is_marked or (version == 1 and relation.is_of_format_1):
            drop(connection, relation)
        elif (relation.schema.lower(), relation.name.lower(), relation.kind == "macro table") in needed:
            in_the_way.append(relation)
    return in_the_way


def mark_raw_tables(connection: DuckDBPyConnection) -> None:
    for name in raw_table_names():
        mark_table(connection, "raw", name)


def mark_table(connection: DuckDBPyConnection, schema: str, name: str) -> None:
    mark = _mark(schema, name).replace("'", "''")
    connection.execute(f"comment on table {quoted(schema, name)} is '{mark}'")


def _is_stored_macro(model: Path) -> bool:
    return model.parent.name == "functions" or "replaced_function" in model.read_text(encoding="utf-8")


def _mark(schema: str, name: str) -> str:
    return f"Built by Misheard as {schema.lower()}.{name.lower()}."
