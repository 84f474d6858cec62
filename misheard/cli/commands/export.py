"""`misheard export`: the marts as files."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from misheard.cli.commands.options import db_option

if TYPE_CHECKING:
    from misheard.export.writing import Format


@click.command()
@db_option
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="marts",
    show_default=True,
    help="The folder to write to.",
)
@click.option("--format", type=click.Choice(["parquet", "csv", "xlsx"]), default="parquet", show_default=True)
@click.option("--mart", "names", metavar="NAME", multiple=True, help="Only this mart. Repeatable.")
@click.option("--force", is_flag=True, help="Also replace other files, but never the study's own.")
def export(db: Path, out: Path, format: Format, names: tuple[str, ...], force: bool) -> None:
    """Write the marts as Parquet, CSV or Excel files, one file each.

    Text never becomes a formula. A mart too large for Excel is written whole, as CSV.

    \b
    Examples:
      misheard export --out marts
      misheard export --format xlsx --mart findings --mart gain_findings
    """
    from misheard.cli.terminal import print_line
    from misheard.export.writing import export_marts
    from misheard_ingest.notes import counted

    files = export_marts(db, out, format, names, force=force)
    n_rows = sum(file.n_rows for file in files)
    print_line(f"Wrote {counted(len(files), 'mart')}, {counted(n_rows, 'row')} in all, to {out}.")
    for file in files:
        if file.note:
            print_line(f"{file.mart} ({counted(file.n_rows, 'row')}) is in {file.path.name}: {file.note}.")
    if any(file.path.suffix == ".csv" for file in files):
        print_line("In CSV, text that a spreadsheet would run as a formula has an apostrophe put before it.")
