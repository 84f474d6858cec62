"""Opens a warehouse for reading."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

import duckdb

from misheard.database import Home, connect, home_to_read, quoted
from misheard_ingest.errors import InputError
from misheard_ingest.raw.format_version import SCHEMA_VERSION


def connect_to_warehouse(path: Path) -> duckdb.DuckDBPyConnection:
    """A read-only connection on which the marts need no schema, and are in this release's format."""
    if not path.exists():
        raise InputError(
            f"There is no warehouse at {path}. Build it with `misheard run STUDY`, or name it with --db."
        )
    with ExitStack() as unless_returned:
        connection = unless_returned.enter_context(connect(path))
        home = home_to_read(connection, path)
        if home.version == SCHEMA_VERSION and not home.is_hosted:
            unless_returned.pop_all()
            return connection
    return _hosted(path, home) if home.is_hosted else _upgraded(path)


def _hosted(path: Path, home: Home) -> duckdb.DuckDBPyConnection:
    """Under the file's own name, which dbt has written into the user's views."""
    if home.version < SCHEMA_VERSION:
        raise InputError(f"{path} was built by an earlier Misheard. Run `dbt build` in its project.")
    return connect(path, name=path.stem).execute(f"use {quoted(path.stem, home.marts)}")


def _upgraded(path: Path) -> duckdb.DuckDBPyConnection:
    from misheard.build.upgrade import upgraded_copy

    return connect(upgraded_copy(path))


def another_like(connection: duckdb.DuckDBPyConnection) -> duckdb.DuckDBPyConnection:
    """To the same build and schema, for another thread."""
    [home] = connection.execute("select current_database(), current_schema()").fetchall()
    return connection.cursor().execute(f"use {quoted(*home)}; set enable_progress_bar = false")


def rows(connection: duckdb.DuckDBPyConnection, sql: str, *parameters: object) -> list[dict[str, Any]]:
    cursor = connection.execute(sql, parameters)
    names = [column[0] for column in cursor.description]
    return [dict(zip(names, values, strict=True)) for values in cursor.fetchall()]
