"""Writes marts as Parquet, CSV or Excel files: all of them whole, or none."""

import csv
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, get_args

import duckdb

from misheard.export import workbook
from misheard.queries.marts import Marts
from misheard_ingest.errors import InputError, suggest
from misheard_ingest.runtime.progress import progress

Format = Literal["parquet", "csv", "xlsx"]

# A spreadsheet that splits at semicolons or tabs ignores our quotes, so a cell may start inside a text too.
_FORMULA_AT_START = r"^([\t\r]|[\s\p{Z}]*[=+@＝＋－＠-])"
_FORMULA_INSIDE = r'([;\t\r\n]"*)([=+@-])'
_NEGATIVE_NUMBER = r"-\d+(\.\d+)?"


@dataclass(frozen=True)
class Exported:
    """One file. `note` says why it is not in the format asked for."""

    mart: str
    path: Path
    n_rows: int
    note: str | None = None


def export_marts(
    db: Path, out: Path, format: Format = "parquet", names: Sequence[str] = (), *, force: bool = False
) -> list[Exported]:
    """Without names, every mart. Only `force` replaces a file that an export did not write."""
    if format not in get_args(Format):
        raise InputError(f"{format!r} is not a format to export. {suggest(str(format), get_args(Format))}")
    with Marts(db) as marts:
        chosen = list(dict.fromkeys(map(marts.mart, names))) or marts.names()
        try:
            with _staging(out) as staging:
                return _export(marts.connection, chosen, format, staging, force)
        except (OSError, duckdb.Error) as error:
            reason = error.strerror if isinstance(error, OSError) else str(error).splitlines()[0]
            raise InputError(f"Nothing was exported to {out}: {reason}.") from None


@contextmanager
def _staging(out: Path) -> Iterator[Path]:
    """A folder inside `out`, so that a finished file moves into place in one step."""
    made = [folder for folder in (out, *out.parents) if not folder.exists()]
    try:
        out.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".misheard-", dir=out) as staging:
            yield out / Path(staging).name
    finally:
        for folder in made:
            with suppress(OSError):  # it holds the export
                folder.rmdir()


def _export(
    connection: duckdb.DuckDBPyConnection, names: list[str], format: Format, staging: Path, force: bool
) -> list[Exported]:
    out = staging.parent
    connection.execute("set memory_limit = ?", [os.environ.get("MISHEARD_MEMORY_LIMIT", "3GB")])
    connection.execute("set temp_directory = ?", [str(staging.absolute() / "spill")])
    misfits = {name: workbook.misfit(connection, name) if format == "xlsx" else None for name in names}
    paths = {name: out / f"{name}.{'csv' if misfit else format}" for name, misfit in misfits.items()}
    for name, path in paths.items():
        if path.is_dir() or (path.exists() and not force and not _is_export(connection, name, path)):
            fix = "Move it" if path.is_dir() else "Replace it with --force"
            raise InputError(
                f"{path} exists and is not an export of {name}. {fix}, or choose another folder."
            )

    exported = []
    with progress("Exporting", len(names)) as advance:
        for name, path in paths.items():
            n_rows = _write(connection, name, staging / path.name)
            exported.append(Exported(name, path, n_rows, misfits[name]))
            advance(1)
    for file in exported:
        (staging / file.path.name).replace(file.path)
        if file.note and _is_export(connection, file.mart, outdated := file.path.with_suffix(".xlsx")):
            outdated.unlink()
    return exported


def _write(connection: duckdb.DuckDBPyConnection, mart: str, path: Path) -> int:
    if path.suffix == ".xlsx":
        return workbook.write(connection, mart, path)
    if path.suffix == ".csv":
        columns = connection.execute(f"describe {mart}").fetchall()
        cells = [_as_text(name) if kind == "VARCHAR" else f'"{name}"' for name, kind, *_ in columns]
        copy = f"copy (select {', '.join(cells)} from {mart}) to ? (format csv)"
    else:
        copy = f"copy (from {mart}) to ? (format parquet)"
    [(n_rows,)] = connection.execute(copy, [str(path.absolute())]).fetchall()
    return int(n_rows)


def _as_text(column: str) -> str:
    """SQL that puts an apostrophe before whatever a spreadsheet would run."""
    text = f'"{column}"'
    inside = rf"regexp_replace({text}, '{_FORMULA_INSIDE}', '\1''\2', 'g')"
    return f"""
        case
            when not regexp_matches({text}, '{_FORMULA_AT_START}|{_FORMULA_INSIDE}') then {text}
            when regexp_full_match({text}, '{_NEGATIVE_NUMBER}') then {text}
            else regexp_replace({inside}, '{_FORMULA_AT_START}', '''\\1')
        end as {text}
    """


def _is_export(connection: duckdb.DuckDBPyConnection, mart: str, path: Path) -> bool:
    """A study's own utterances.csv has a mart's name, but not its columns."""
    import pyarrow.parquet

    columns = connection.table(mart).columns
    try:
        if path.suffix == ".xlsx":
            return workbook.sheet_names(path) == [mart]
        if path.suffix == ".parquet":
            return bool(pyarrow.parquet.read_schema(path).names == columns)
        with path.open(encoding="utf-8", newline="") as stream:
            return next(csv.reader(stream), None) == columns
    except (OSError, ValueError, csv.Error):
        return False
