"""`misheard report`: one HTML file to read and to mail."""

from pathlib import Path

import click

from misheard.cli.commands.options import db_option, models_option


@click.command()
@db_option
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    default="report.html",
    show_default=True,
    help="The file to write.",
)
@models_option
@click.option(
    "--no-utterances",
    is_flag=True,
    help="Leave out audio, transcripts, ids and values that point to a few people.",
)
def report(db: Path, out: Path, models: tuple[str, ...], no_utterances: bool) -> None:
    """Write the report: one HTML file that works offline.

    \b
    Examples:
      misheard report
      misheard report --db calls.duckdb --out calls.html --no-utterances
      misheard report --model wav2vec2 --model whisper
    """
    from misheard.queries.marts import Marts
    from misheard.report import write_report

    with Marts(db) as marts:
        contents = write_report(marts, out, with_utterances=not no_utterances, models=models)
    click.echo(f"Wrote {out} ({out.stat().st_size / 1e6:.1f} MB).\n{contents}")
