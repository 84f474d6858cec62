"""Opens a warehouse, and says why not when it cannot."""

from pathlib import Path
from typing import Any

import duckdb

from misheard_ingest.errors import InputError
from misheard_ingest.raw.format_version import SCHEMA_VERSION

# Older clients and drivers refuse a file in a newer storage format.
STORAGE_VERSION = "v1.4.0"
_CATALOG = "warehouse"


def connect(path: Path, *, read_only: bool = True) -> duckdb.DuckDBPyConnection:
    """Attached, not opened by name: DuckDB would hand back the file that this process saw first."""
    connection = duckdb.connect(config={"autoinstall_known_extensions": False})
    options = "read_only" if read_only else f"storage_version '{STORAGE_VERSION}'"
    literal = str(path.absolute()).replace("'", "''")
    try:
        connection.execute(f"attach '{literal}' as {_CATALOG} (type duckdb, {options}); use {_CATALOG}")
        connection.execute("set enable_progress_bar = false")
    except duckdb.Error as error:
        connection.close()
        if "lock" in str(error).lower() or "conflict" in str(error).lower():
            raise InputError(
                f"{path} is open for writing in another program. Close it there, or connect read-only."
            ) from None
        if "permission denied" in str(error).lower():
            raise InputError(f"{path}: permission denied. Choose another file with --db.") from None
        raise _not_a_warehouse(path) from None
    return connection


def connect_to_warehouse(path: Path) -> duckdb.DuckDBPyConnection:
    """A read-only connection to a file that this release of Misheard can read."""
    if not path.exists():
        raise InputError(
            f"There is no warehouse at {path}. Build it with `misheard run STUDY`, or name it with --db."
        )
    connection = connect(path)
    try:
        [(schema_version, _)] = connection.execute(
            "select schema_version, misheard_version from raw.study"
        ).fetchall()
    except (duckdb.Error, ValueError):
        connection.close()
        raise _not_a_warehouse(path) from None
    if schema_version > SCHEMA_VERSION:
        connection.close()
        raise InputError(
            f"{path} was written by a newer Misheard (format {schema_version}; this one reads "
            f"{SCHEMA_VERSION}). Upgrade Misheard, or choose another file with --db."
        )
    return connection


def rows(connection: duckdb.DuckDBPyConnection, sql: str, *parameters: object) -> list[dict[str, Any]]:
    cursor = connection.execute(sql, parameters)
    names = [column[0] for column in cursor.description]
    return [dict(zip(names, values, strict=True)) for values in cursor.fetchall()]


def _not_a_warehouse(path: Path) -> InputError:
    return InputError(
        f"{path} is not a Misheard warehouse, and was left as it is. Choose another file with --db."
    )
