"""Reads a warehouse of an earlier format through a copy in the cache, so that the file itself never changes.

The copy's raw tables are brought up to today's schema by name, and its models are rebuilt from them.
"""

import atexit
import hashlib
import shutil
import sys
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import duckdb
from filelock import FileLock

from misheard.build import ownership
from misheard.build.dbt_process import DbtProcess
from misheard.build.publish import connect_to_side, log_of, state_of, swap, writing_errors
from misheard.database import home_to_replace
from misheard.project import DEFAULT_DB
from misheard_ingest.raw.format_version import SCHEMA_VERSION
from misheard_ingest.raw.tables import RawTables, create_estimator_tables, raw_table_names
from misheard_ingest.runtime.cache import default_folder

_EARLIER = "misheard_earlier"  # a schema that holds the raw rows while their tables are replaced


def upgraded_copy(db: Path) -> Path:
    """Made once for each state of the file."""
    original, folder = db.resolve(), _folder_of_copies()
    copy = folder / f"{_key(original)}.duckdb"
    with writing_errors(copy), FileLock(copy.with_suffix(".lock")):
        if not copy.exists():
            print(
                f"{db} is from an earlier Misheard. Rebuilding its marts once, in a copy: {copy}\n"
                "The file stays as it is, and `misheard run` brings it up to date.",
                file=sys.stderr,
            )
            forget_outdated_copies()
            _build(original, copy)
            copy.with_suffix(".origin").write_bytes(bytes(original))
    return copy


def forget_outdated_copies() -> None:
    """Those whose original has changed or gone."""
    for origin in (default_folder() / "upgraded").glob("*.origin"):
        with suppress(OSError):
            if _key(Path(origin.read_bytes().decode(errors="surrogateescape"))) != origin.stem:
                for suffix in (".duckdb", ".lock", ".origin"):
                    origin.with_suffix(suffix).unlink(missing_ok=True)


def upgrade_estimator_tables(connection: duckdb.DuckDBPyConnection) -> None:
    """These outlive a rebuild, and so gain any columns that they lack."""
    create_estimator_tables(connection)
    with duckdb.connect() as blank:
        create_estimator_tables(blank)
        columns = "select table_name, column_name, data_type from duckdb_columns() where not internal"
        for table, column, kind in blank.execute(columns).fetchall():
            connection.execute(f"alter table estimator.{table} add column if not exists {column} {kind}")


def _build(original: Path, copy: Path) -> None:
    with DbtProcess(verbose=False) as dbt, TemporaryDirectory(dir=copy.parent) as folder:
        side = Path(folder, DEFAULT_DB)
        shutil.copyfile(original, side)
        if log_of(original).exists():
            shutil.copyfile(log_of(original), log_of(side))
        with connect_to_side(side) as connection:
            _upgrade_tables(connection, home_to_replace(connection, original).version)
        dbt.build(side.parent)
        swap(side, copy)


def _upgrade_tables(connection: duckdb.DuckDBPyConnection, earlier_version: int) -> None:
    connection.execute(f"create schema {_EARLIER}")
    kept = [
        table.name
        for table in ownership.relations(connection, ["raw"])
        if table.name in raw_table_names() and (table.is_marked or table.is_of_format_1)
    ]
    for name in kept:
        connection.execute(f"create table {_EARLIER}.{name} as from raw.{name}")
    for relation in ownership.drop_own_relations(connection, earlier_version):
        print(f"In that copy, {relation.label} is Misheard's. Yours is in the original.", file=sys.stderr)
        ownership.drop(connection, relation)
    RawTables(connection)
    upgrade_estimator_tables(connection)
    for name in kept:
        connection.execute(f"create table if not exists raw.{name} as from {_EARLIER}.{name} limit 0")
        known = connection.table(f"raw.{name}").columns
        rows = f"select columns(lambda name: name in {known}) from {_EARLIER}.{name}"
        connection.execute(f"insert into raw.{name} by name {rows}")
    connection.execute(f"drop schema {_EARLIER} cascade")
    connection.execute(f"update raw.study set schema_version = {SCHEMA_VERSION}")
    ownership.mark_raw_tables(connection)


def _key(original: Path) -> str:
    state = original, state_of(original), state_of(log_of(original)), SCHEMA_VERSION, version("misheard")
    return hashlib.sha256(repr(state).encode()).hexdigest()[:24]


def _folder_of_copies() -> Path:
    folder = default_folder() / "upgraded"
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        TemporaryDirectory(dir=folder).cleanup()
    except OSError:
        return _temporary_folder()
    return folder


@cache
def _temporary_folder() -> Path:
    """Where the cache is read-only, a copy lasts as long as the process."""
    folder = mkdtemp(prefix="misheard-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)
