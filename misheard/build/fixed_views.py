"""Spares dbt the views and stored macros that are the same for every study.

dbt spends far longer on such a model than DuckDB does, and DuckDB copies one far faster than it makes one. So
one build keeps them in a database of their own. Later builds copy them, and dbt leaves them out.
"""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

import duckdb
from dbt.adapters.factory import get_adapter_by_type

from misheard.database import attach, connect, quoted
from misheard.project import DEFAULT_DB

TAG = "fixed_view"
_VARYING_TAG = "columns_vary"  # a model's SQL may be the same for every study, and its columns not
_MATERIALIZATIONS = ("replaced_view", "replaced_function")
_WAREHOUSE = Path(DEFAULT_DB).stem  # as dbt names the database
_FILE = Path("fixed_views.duckdb")  # beside the warehouse, in the working folder


class ViewRecorder:
    """A callback for dbt's events."""

    def __init__(self) -> None:
        self._study_dependent: set[str] = set()

    def __call__(self, event: Any) -> None:
        # A query while its Jinja is rendered is the only way that a study can reach a model's SQL.
        if event.info.name == "SQLQuery" and event.data.node_info.node_status == "compiling":
            self._study_dependent.add(event.data.node_info.unique_id)

    def fixed(self, results: Any) -> list[Any]:
        """The nodes, out of a build that succeeded."""
        return [
            node
            for node in (result.node for result in results)
            if node.config.materialized in _MATERIALIZATIONS
            and not (node.config.pre_hook or node.config.post_hook or _VARYING_TAG in node.tags)
            and self._study_dependent.isdisjoint([node.unique_id, *(cte.id for cte in node.extra_ctes)])
        ]


def as_database(views: Collection[Any]) -> bytes | None:
    """A file of the views alone. Their SQL names the database to make them in, but not the one they read."""
    # The warehouse is whole by now, so a failure here, such as a full disk, only costs the next build time.
    with suppress(duckdb.Error), connect(Path(DEFAULT_DB), name="built") as connection:
        attach(connection, _FILE, name=_WAREHOUSE, read_only=False)
        connection.execute("set fsync_mode = 'none'")
        schemas = connection.execute("select schema_name from duckdb_schemas() where database_name = 'built'")
        path = ",".join(quoted("built", schema) for (schema,) in schemas.fetchall())
        connection.execute("set search_path = ?", [path])
        for view in views:
            connection.execute(f"create schema if not exists {_WAREHOUSE}.{view.schema}")
            connection.execute(Path(view.build_path).read_text(encoding="utf-8"))
        connection.execute(f"checkpoint {_WAREHOUSE}")
        return _FILE.read_bytes()
    return None


def leave_out(manifest: Any, views: Collection[str]) -> None:
    for view in views:
        manifest.nodes[view].tags.append(TAG)
        manifest.nodes[view].columns = {}  # which dbt would serialise twice, to no use


def copy_to_warehouse(database: bytes) -> None:
    """A copy is not checked against the tables that it reads, so these need not be there yet."""
    _FILE.write_bytes(database)
    adapter: Any = get_adapter_by_type("duckdb")
    with adapter.connection_named(TAG):
        adapter.execute(f"""
            attach '{_FILE}' as fixed (read_only);
            copy from database fixed to {_WAREHOUSE} (schema);
            detach fixed
        """)
