"""Writes marts as Parquet, CSV or Excel files: all of them whole, or none."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, get_args

import duckdb

from misheard.export import workbook
from misheard.export.provenance import Manifest
from misheard.export.study_inputs import refuse_inputs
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
    """Without names, every mart. Only `force` replaces a file that is not an unchanged export."""
    if format not in get_args(Format):
        raise InputError(f"{format!r} is not a format to export. {suggest(str(format), get_args(Format))}")
    with Marts(db) as marts:
        chosen = list(dict.fromkeys(map(marts.mart, names))) or marts.names()
        try:
            with _staging(out) as staging:
                return _export(marts, chosen, format, staging, force)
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


def _export(marts: Marts, names: list[str], format: Format, staging: Path, force: bool) -> list[Exported]:
    connection, out = marts.connection, staging.parent
    connection.execute("set memory_limit = ?", [os.environ.get("MISHEARD_MEMORY_LIMIT", "80%")])
    connection.execute("set temp_directory = ?", [str(staging.absolute() / "spill")])
    misfits = {name: workbook.misfit(connection, name) if format == "xlsx" else None for name in names}
    paths = {name: out / f"{name}.{'csv' if misfit else format}" for name, misfit in misfits.items()}
    manifest = Manifest(out)
    workbooks = [out / f"{name}.xlsx" for name, misfit in misfits.items() if misfit]
    outdated = list(filter(manifest.vouches_for, workbooks))
    refuse_inputs(marts, [*paths.values(), *outdated])
    for path in paths.values():
        if path.is_dir():
            raise InputError(f"{path} is a folder. Move it, or choose another folder.")
        if os.path.lexists(path) and not force and not manifest.vouches_for(path):
            raise InputError(
                f"{path} was left as it is: no export of this Misheard wrote it, or it was changed since. "
                "Replace it with --force, or choose another folder."
            )

    exported = []
    with progress("Exporting", len(names)) as advance:
        for name, path in paths.items():
            n_rows = _write(connection, name, staging / path.name)
            exported.append(Exported(name, path, n_rows, misfits[name]))
            advance(1)
    staged = [staging / path.name for path in paths.values()]
    for path in (*staged, manifest.save_with(staged, staging)):
        path.replace(out / path.name)
    for path in outdated:
        path.unlink()
    return exported


def _write(connection: duckdb.DuckDBPyConnection, mart: str, path: Path) -> int:
    if path.suffix == ".xlsx":
        return workbook.write(connection, mart, path)
    if path.suffix == ".csv":
        columns = connection.execute(f"describe {mart}").fetchall()
        cells = [as_text(name) if kind == "VARCHAR" else f'"{name}"' for name, kind, *_ in columns]
        copy = f"copy (select {', '.join(cells)} from {mart}) to ? (format csv)"
    else:
        copy = f"copy (from {mart}) to ? (format parquet)"
    [(n_rows,)] = connection.execute(copy, [str(path.absolute())]).fetchall()
    return int(n_rows)


def as_text(column: str) -> str:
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
