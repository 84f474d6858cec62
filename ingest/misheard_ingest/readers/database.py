"""A table or view of a DuckDB file."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from misheard_ingest.errors import InputError, some, suggest
from misheard_ingest.readers.files import open_bytes, shown
from misheard_ingest.readers.header import kept_columns
from misheard_ingest.readers.records import arrow_source
from misheard_ingest.readers.source import Source

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_RELATIONS = """
    select table_catalog, table_schema, table_name from information_schema.tables
    where table_catalog = current_database() order by all
"""


def is_database(path: Path) -> bool:
    # By name where possible: closing a file drops the lock of any connection that this process has to it.
    if path.suffix.lower() in (".duckdb", ".ddb", ".db"):
        return True
    with open_bytes(path) as stream:
        return stream.read(12)[8:] == b"DUCK"


def table_names(path: Path) -> list[str]:
    """Each table and view, as `schema.name`."""
    with _opened(path) as connection:
        return [f"{schema}.{name}" for _, schema, name in connection.execute(_RELATIONS).fetchall()]


def read(path: Path, wanted: Collection[str], table: str | None) -> Source:
    with _opened(path) as connection:
        parts = _find(path, connection.execute(_RELATIONS).fetchall(), table)
        relation = connection.sql(f"from {'.'.join(map(_quoted, parts))}")
        names = relation.columns
        kept = [names[position] for position in kept_columns(names, wanted)]
        rows = relation.project(", ".join(map(_quoted, kept))).to_arrow_table()
    return replace(
        arrow_source(f"{shown(path)}, table {'.'.join(parts[1:])}", rows, ()),
        unread_columns=tuple(name for name in names if name not in kept),
        audio_folders=(path.parent, Path()),
    )


def _find(path: Path, relations: list[tuple[str, ...]], table: str | None) -> tuple[str, ...]:
    """The user's text is only compared with the catalog's names, and never run."""
    names = [".".join(parts[1:]) for parts in relations]
    if not names:
        raise InputError(f"{shown(path)} is a DuckDB file with no tables.")
    if table is None:
        raise InputError(f"{shown(path)} is a DuckDB file. Add `table`, one of {some(names, 20)}.")
    for spelling in (table.casefold(), table.replace('"', "").casefold()):
        found = [
            parts
            for parts in relations
            if spelling in (".".join(parts[start:]).casefold() for start in range(len(parts)))
        ]
        if len(found) > 1:  # as in SQL, a bare name is first looked for in main
            found = [parts for parts in found if parts[1] == "main"] or found
        if len(found) == 1:
            return found[0]
        if found:
            choices = some(".".join(parts[1:]) for parts in found)
            raise InputError(f"{shown(path)} has several tables named {table!r}. Name one of {choices}.")
    raise InputError(f"{shown(path)} has no table or view {table!r}. {suggest(table, names)}")


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


@contextmanager
def _opened(path: Path) -> Iterator[DuckDBPyConnection]:
    import duckdb

    try:
        connection = _connect(path)
    except duckdb.Error as error:
        raise InputError(
            f"{shown(path)} cannot be opened. If another program has it open, close it there and try again. "
            f"DuckDB says: {str(error).splitlines()[0]}"
        ) from None
    try:
        with connection:
            connection.execute("begin transaction read only")
            yield connection
    except duckdb.Error as error:  # a view may refer to what is no longer there
        raise InputError(f"{shown(path)} cannot be read. DuckDB says: {str(error).splitlines()[0]}") from None


def _connect(path: Path) -> DuckDBPyConnection:
    """A file that this process already holds, as a notebook does, opens only with the holder's settings."""
    import duckdb

    try:
        return duckdb.connect(path.absolute(), read_only=True, config={"autoinstall_known_extensions": False})
    except duckdb.ConnectionException:
        try:
            return duckdb.connect(path.absolute(), read_only=True)
        except duckdb.ConnectionException:
            return duckdb.connect(path.absolute())
