"""Builds in a copy beside the warehouse, then swaps it in, so that the file is always whole."""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import duckdb
from filelock import FileLock, Timeout

from misheard.build.ownership import drop_own_relations
from misheard.build.replacement import EarlierStudy, earlier_study
from misheard.database import connect, home_to_replace
from misheard.project import DEFAULT_DB
from misheard_ingest.errors import InputError

# Clients name a database after its file, and cannot then tell it from a schema of that name.
_TAKEN_NAMES = ("raw", "staging", "intermediate", "estimator")


@contextmanager
def side_copy(db: Path) -> Iterator[tuple[Path, EarlierStudy | None]]:
    """Yield a copy of `db` without Misheard's relations, and the study they held. Publish it on success."""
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
        before, earlier = state_of(target), None
        if before:
            _copy(db, side)
            before = state_of(target)
            # A read lock keeps writers out, whose work the swap would lose. Copying would have dropped it.
            stack.enter_context(reader := connect(db))
            earlier = _clear(side, db)
        yield side, earlier
        if state_of(target) != before or (before and log_of(target).exists()):
            raise InputError(f"{db} was changed by another program during the run, and was kept. Run again.")
        if before and os.name == "nt":
            reader.close()  # Windows cannot replace an open file
        swap(side, target)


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
    with connect(db) as connection:
        home_to_replace(connection, db)
    if log_of(db.resolve()).exists():
        connect(db, read_only=False).close()  # takes in what a client that crashed had committed
    shutil.copy(db, side)


def connect_to_side(side: Path) -> duckdb.DuckDBPyConnection:
    """A crash discards the copy, so only `swap` waits for the disk."""
    return connect(side, read_only=False).execute("set fsync_mode = 'none'")


def _clear(side: Path, db: Path) -> EarlierStudy:
    with connect_to_side(side) as connection:
        earlier = earlier_study(connection)
        if in_the_way := drop_own_relations(connection, home_to_replace(connection, db).version):
            raise InputError(
                f"{db} was left as it is: Misheard needs a name that is taken by something it did not make. "
                f"Rename or drop {', '.join(relation.label for relation in in_the_way)}, "
                "or choose another file with --db."
            )
    return earlier


@contextmanager
def writing_errors(db: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, duckdb.IOException, duckdb.FatalException, duckdb.TransactionException) as error:
        reason = error.strerror if isinstance(error, OSError) else str(error).splitlines()[0]
        raise InputError(f"{db} could not be written, and was left as it was: {reason}.") from None


def swap(side: Path, target: Path) -> None:
    if log_of(side).exists():
        with connect(side, read_only=False) as connection:
            connection.execute("checkpoint")  # unlike closing, it says why it failed
    if log_of(side).exists():
        raise InputError(f"{target} could not be written out. Free some disk space and run again.")
    with side.open("rb+") as file:
        os.fsync(file.fileno())
    log_of(target).unlink(missing_ok=True)  # one left by a deleted warehouse would be replayed into this one
    side.replace(target)


def state_of(path: Path) -> tuple[int, ...] | None:
    """None where there is nothing to keep: no file, or an empty one as `mktemp` makes."""
    if not path.exists() or (path.is_file() and not path.stat().st_size):
        return None
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


def log_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.wal")
