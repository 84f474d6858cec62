"""Opens a DuckDB file and finds Misheard's schemas in it, or says why it cannot."""

import os
import sys
from pathlib import Path
from typing import NamedTuple

import duckdb

from misheard_ingest.errors import InputError, some
from misheard_ingest.raw.format_version import SCHEMA_VERSION

# Older clients and drivers refuse a file in a newer storage format.
STORAGE_VERSION = "v1.4.0"


class Home(NamedTuple):
    """The schemas that hold one study, and the version of their format."""

    marts: str
    raw: str
    version: int

    @property
    def is_hosted(self) -> bool:
        """Whether the user's own dbt project builds it, in their database."""
        return self.raw != "raw"


def connect(path: Path, *, read_only: bool = True, name: str = "warehouse") -> duckdb.DuckDBPyConnection:
    """Attached, not opened by name: DuckDB would hand back the file that this process saw first."""
    connection = duckdb.connect(config={"autoinstall_known_extensions": False})
    try:
        attach(connection, path, name=name, read_only=read_only)
        connection.execute(f"use {quoted(name, 'main')}")
        connection.execute("set enable_progress_bar = false")
    except duckdb.Error as error:
        connection.close()
        raise _why_not_opened(path, error) from None
    return connection


def attach(connection: duckdb.DuckDBPyConnection, path: Path, *, name: str, read_only: bool) -> None:
    options = "read_only" if read_only else f"storage_version '{STORAGE_VERSION}'"
    literal = str(path.absolute()).replace("'", "''")
    connection.execute(f"attach '{literal}' as {quoted(name)} (type duckdb, {options})")


def find_homes(connection: duckdb.DuckDBPyConnection, path: Path) -> list[Home]:
    """At least one. Each target of a dbt project that shares the file has its own."""
    schemas = connection.execute("""
        select schema_name from duckdb_tables()
        where database_name = current_database() and table_name = 'study'
            and contains(sql, 'misheard_version')
            and (schema_name = 'raw' or ends_with(schema_name, '_misheard_raw'))
        order by all
    """).fetchall()
    homes = [
        Home("main" if raw == "raw" else raw.removesuffix("_raw"), raw, version)
        for (raw,) in schemas
        for (version,) in connection.execute(f"select schema_version from {quoted(raw)}.study").fetchall()
    ]
    if not homes:
        raise _not_a_warehouse(path)
    if (version := max(home.version for home in homes)) > SCHEMA_VERSION:
        raise InputError(
            f"{path} was written by a newer Misheard (format {version}; this one reads "
            f"{SCHEMA_VERSION}). Upgrade Misheard, or choose another file with --db."
        )
    return homes


def home_to_read(connection: duckdb.DuckDBPyConnection, path: Path) -> Home:
    homes = {home.marts: home for home in find_homes(connection, path)}
    if len(homes) == 1:
        return homes.popitem()[1]
    if (chosen := os.environ.get("MISHEARD_SCHEMA", "")) not in homes:
        raise InputError(f"{path} holds several studies. Set MISHEARD_SCHEMA to one of {some(homes, 20)}.")
    return homes[chosen]


def home_to_replace(connection: duckdb.DuckDBPyConnection, path: Path) -> Home:
    homes = find_homes(connection, path)
    if own := [home for home in homes if not home.is_hosted]:
        return own[0]
    raise InputError(
        f"{path} is the database of a dbt project, and was left as it is. Run `dbt build` in that project, "
        "or choose another file with --db."
    )


def quoted(*names: str) -> str:
    return ".".join('"' + name.replace('"', '""') + '"' for name in names)


def _why_not_opened(path: Path, error: duckdb.Error) -> InputError:
    """DuckDB raises one error for most causes, so the file itself is asked."""
    if path.exists() and not os.access(path, os.R_OK):
        return InputError(f"{path}: permission denied. Choose another file with --db.")
    if isinstance(error, duckdb.ResourceInUseException) or (path.is_file() and _has_writer(path)):
        return InputError(
            f"{path} is open for writing in another program. Close it there, or connect read-only."
        )
    if path.exists() and not (path.is_file() and _has_duckdb_header(path)):
        return _not_a_warehouse(path)
    return InputError(f"{path} cannot be opened, and was left as it is. {str(error).splitlines()[0]}")


def _has_duckdb_header(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(12)[8:] == b"DUCK"


def _has_writer(path: Path) -> bool:
    try:
        with path.open("rb") as file:  # on Windows, a writer lets nobody else open it
            if sys.platform != "win32":
                import fcntl

                fcntl.lockf(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError, PermissionError:
        return True
    return False


def _not_a_warehouse(path: Path) -> InputError:
    return InputError(
        f"{path} is not a Misheard warehouse, and was left as it is. Choose another file with --db."
    )
