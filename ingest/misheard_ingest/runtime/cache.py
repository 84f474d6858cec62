"""Keeps costly results between runs, in one SQLite file."""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import msgpack
import platformdirs
from filelock import FileLock

from misheard_ingest.errors import InputError

FORMAT_VERSION = 1
_KEYS_PER_QUERY = 500
_LOCK_WAIT_SECONDS = 60


def default_folder() -> Path:
    """`MISHEARD_CACHE`, or the user's cache folder."""
    chosen = os.environ.get("MISHEARD_CACHE")
    return Path(chosen).expanduser() if chosen else platformdirs.user_cache_path("misheard")


class Cache:
    """Values by key. A value is anything that JSON can hold, and may also hold bytes.

    Several runs may share a folder. The file is opened on first use, so a study without audio makes none.
    """

    def __init__(self, folder: Path) -> None:
        self.path = folder / "cache.sqlite"
        self._connection: sqlite3.Connection | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None

    def get(self, keys: Iterable[bytes]) -> dict[bytes, Any]:
        """The values of those keys that are stored."""
        return {key: msgpack.unpackb(value) for key, value in self._select("key, value", keys)}

    def stored(self, keys: Iterable[bytes], ignoring: Iterable[Any] = ()) -> set[bytes]:
        """Those keys that are stored with a value other than the short ones in `ignoring`."""
        ignored = {msgpack.packb(value) for value in ignoring}
        short_value = f"case when length(value) <= {max(map(len, ignored), default=0)} then value end"
        return {key for key, value in self._select(f"key, {short_value}", keys) if value not in ignored}

    def put(self, values: Mapping[bytes, Any]) -> None:
        """Store values in one transaction: once this returns, they survive a kill."""
        rows = [(key, msgpack.packb(value)) for key, value in values.items()]
        with self._connected() as connection, connection:
            connection.executemany("insert or replace into entries values (?, ?)", rows)

    def _select(self, columns: str, keys: Iterable[bytes]) -> list[Any]:
        wanted = list(keys)
        rows: list[Any] = []
        with self._connected() as connection:
            for first in range(0, len(wanted), _KEYS_PER_QUERY):
                chunk = wanted[first : first + _KEYS_PER_QUERY]
                marks = ",".join("?" * len(chunk))
                rows += connection.execute(f"select {columns} from entries where key in ({marks})", chunk)
        return rows

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        try:
            if self._connection is None:
                self._connection = self._open()
            yield self._connection
        except (OSError, sqlite3.OperationalError) as error:
            raise InputError(
                f"The cache {self.path} cannot be used: {error}. "
                "Set MISHEARD_CACHE to a writable folder with free space."
            ) from None
        except sqlite3.DatabaseError as error:
            raise InputError(
                f"The cache {self.path} is damaged: {error}. Delete it, and the next run makes it anew."
            ) from None

    def _open(self) -> sqlite3.Connection:
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds transcripts
        connection = sqlite3.connect(self.path, timeout=_LOCK_WAIT_SECONDS, isolation_level="IMMEDIATE")
        try:
            # SQLite does not wait its turn to change the journal mode, so two first runs need a lock.
            with FileLock(self.path.with_suffix(".lock"), timeout=_LOCK_WAIT_SECONDS):
                self._prepare(connection)
        except BaseException:
            connection.close()
            raise
        return connection

    def _prepare(self, connection: sqlite3.Connection) -> None:
        (version,) = connection.execute("pragma user_version").fetchone()
        if version > FORMAT_VERSION:
            raise InputError(
                f"The cache {self.path} was written by a newer Misheard (format {version}; this one reads "
                f"{FORMAT_VERSION}). Upgrade Misheard, or set MISHEARD_CACHE to another folder."
            )
        connection.execute("pragma synchronous = normal")
        if version == 0:
            connection.execute("pragma journal_mode = wal")
            connection.execute("create table if not exists entries (key blob primary key, value blob)")
            connection.execute(f"pragma user_version = {FORMAT_VERSION}")
