"""Builds in a copy beside the warehouse, then swaps it in, so that the file is always whole."""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import duckdb
from filelock import FileLock, Timeout

from misheard.project import DEFAULT_DB, model_names
from misheard.queries.connection import connect, connect_to_warehouse
from misheard_ingest.errors import InputError
from misheard_ingest.raw.tables import raw_table_names

_MODEL_SCHEMAS = ("staging", "intermediate", "main")
# Clients name a database after its file, and cannot then tell it from a schema of that name.
_TAKEN_NAMES = ("raw", "staging", "intermediate", "estimator")


@contextmanager
def side_copy(db: Path) -> Iterator[Path]:
    """Yield a file that holds all of `db` but Misheard's own relations, and publish it on success."""
    name = db.name.partition(".")[0]
    if name.lower() in _TAKEN_NAMES:
        raise InputError(
            f"{db} has the name of one of its own schemas, so SQL clients could not read it. "
            f"Choose another, such as --db {db.with_name(f'{name}_speech.duckdb')}."
        )
    target = db.resolve()  # a link stays a link
    if "?" in str(target):
        raise InputError(f"DuckDB cannot write to {target}, which has a '?'. Choose another path with --db.")
    folder = target.with_name(f".{target.name}.misheard")
    with ExitStack() as stack:
        stack.enter_context(_only_run(db, folder))
        side = folder / DEFAULT_DB
        before = _state(target)
        if before:
            _copy(db, side)
            before = _state(target)
            # A read lock keeps writers out, whose work the swap would lose. Copying would have dropped it.
            stack.enter_context(reader := connect_to_warehouse(db))
            _drop_own_relations(side)
        yield side
        if _state(target) != before or (before and _log_of(target).exists()):
            raise InputError(f"{db} was changed by another program during the run, and was kept. Run again.")
        if before and os.name == "nt":
            reader.close()  # Windows cannot replace an open file
        _swap(side, target)


@contextmanager
def _only_run(db: Path, folder: Path) -> Iterator[None]:
    """The system frees the lock of a killed run, and the next run clears what that one left."""
    lock = FileLock(folder.with_suffix(".misheard-lock"), timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(
            f"Another run is building {db}. Wait for it, or choose another file with --db."
        ) from None
    try:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(mode=0o700)
        yield
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        lock.release()


def _copy(db: Path, side: Path) -> None:
    connect_to_warehouse(db).close()
    if _log_of(db.resolve()).exists():
        connect(db, read_only=False).close()  # takes in what a client that crashed had committed
    shutil.copy(db, side)


def _drop_own_relations(side: Path) -> None:
    """By name, even in our own schemas: an analyst may have put a table there too."""
    with connect(side, read_only=False) as connection:
        names, raw_names = model_names(), raw_table_names()
        for kind, schema, name in _relations(connection):
            is_model = name in names and schema in _MODEL_SCHEMAS
            if is_model or (schema == "raw" and name in raw_names):
                connection.execute(f"drop {kind} {schema}.{name}")


def _relations(connection: duckdb.DuckDBPyConnection) -> list[tuple[str, str, str]]:
    return connection.execute("""
        select 'table', schema_name, table_name from duckdb_tables() where database_name = current_database()
        union
        select 'view', schema_name, view_name from duckdb_views() where database_name = current_database()
        union
        select 'macro table', schema_name, function_name from duckdb_functions()
        where database_name = current_database() and function_type = 'table_macro'
    """).fetchall()


def _swap(side: Path, target: Path) -> None:
    if _log_of(side).exists():
        connect(side, read_only=False).close()
    if _log_of(side).exists():
        raise InputError(f"{target} could not be written out. Free some disk space and run again.")
    with side.open("rb+") as file:
        os.fsync(file.fileno())
    _log_of(target).unlink(missing_ok=True)  # one left by a deleted warehouse would be replayed into this one
    side.replace(target)


def _state(path: Path) -> tuple[int, ...] | None:
    """None where there is nothing to keep: no file, or an empty one as `mktemp` makes."""
    if not path.exists() or (path.is_file() and not path.stat().st_size):
        return None
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


def _log_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.wal")
