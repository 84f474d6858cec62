"""`misheard demo`, `run` and `ingest`: build a warehouse."""

from functools import partial
from pathlib import Path

import click

from misheard.cli.commands.options import db_option, json_option, scheduler_option, study_argument
from misheard.project import DEFAULT_DB, DEMO_STUDY
from misheard_ingest.runtime.start_up import spare_arrow_pandas

DEMO_REPORT = "misheard-demo.html"  # not report.html, which may be the user's own
verbose_option = click.option("--verbose", is_flag=True, help="Show dbt's log.")


@click.command()
@study_argument
@db_option
@scheduler_option
@verbose_option
@json_option
def run(study: Path, db: Path, scheduler: str | None, verbose: bool, as_json: bool) -> None:
    """Build a study's warehouse and print what it found.

    The file is replaced only when the new one is whole. Your own tables and views in it are kept.

    \b
    Examples:
      misheard run study.yml
      misheard run study.yml --db calls.duckdb --json
    """
    from misheard.build.pipeline import build

    build(study, db, scheduler=scheduler, verbose=verbose, is_own_process=True)
    _show_results(db, as_json)


@click.command()
@click.option(
    "--db", type=click.Path(dir_okay=False, path_type=Path), help=f"The warehouse.  [default: {DEFAULT_DB}]"
)
@verbose_option
@json_option
def demo(db: Path | None, verbose: bool, as_json: bool) -> None:
    """Run the whole job on the bundled example, and write its report.

    The example is two real recognisers' transcripts of synthetic speech. It needs no network.

    \b
    Example:
      misheard demo
    """
    from misheard.build.pipeline import build
    from misheard.cli.terminal import print_line
    from misheard.queries.marts import Marts
    from misheard.report import write_report

    db = db or _demo_warehouse()
    build(DEMO_STUDY, db, verbose=verbose, is_own_process=True)
    say = partial(click.echo, err=True) if as_json else print_line
    say("The demo: two real recognisers on synthetic speech. It says nothing about real people.")
    say("")
    _show_results(db, as_json)
    with Marts(db) as marts:
        contents = write_report(marts, report := db.with_name(DEMO_REPORT))
    say(f"\nOpen the report: {report}")
    say(f"{contents.held}.")


@click.command()
@study_argument
@db_option
@scheduler_option
@json_option
def ingest(study: Path, db: Path, scheduler: str | None, as_json: bool) -> None:
    """Write only the raw tables, for your own `dbt build`.

    \b
    Example:
      misheard ingest study.yml && dbt build
    """
    import shlex

    from misheard.build import pipeline as build
    from misheard.cli.terminal import print_json, print_line
    from misheard.cli.terminal.summary import show_data_summary
    from misheard.project import PROJECT
    from misheard.queries.connection import connect_to_warehouse, rows

    spare_arrow_pandas()
    build.ingest(study, db, scheduler=scheduler)
    with connect_to_warehouse(db) as connection:
        notes = rows(connection, "select * exclude (note_id) from raw.notes order by note_id")
    if as_json:
        print_json({"db": str(db), "data_summary": notes})
        return
    show_data_summary(notes)
    setting = "" if db == Path(DEFAULT_DB) else f"MISHEARD_DB={shlex.quote(str(db))} "
    project = shlex.quote(str(PROJECT))
    folders = "" if Path.cwd() == PROJECT else f" --project-dir {project} --profiles-dir {project}/profiles"
    print_line(f"\nWrote the raw tables to {db}. Next: {setting}dbt build{folders}")


def _demo_warehouse() -> Path:
    """The usual file, unless that holds the user's own study."""
    usual = Path(DEFAULT_DB)
    if not usual.exists():
        return usual
    from misheard.database import connect, find_homes

    with connect(usual) as connection:
        is_demo = not any(home.is_hosted for home in find_homes(connection, usual)) and (
            connection.execute("select study_file from raw.study").fetchall() == [(str(DEMO_STUDY),)]
        )
    return usual if is_demo else Path("misheard-demo.duckdb")


def _show_results(db: Path, as_json: bool) -> None:
    from misheard.cli.terminal import print_json
    from misheard.cli.terminal.summary import show_run
    from misheard.queries import answers, causes
    from misheard.queries.marts import Marts

    with Marts(db) as marts:
        if not as_json:
            show_run(marts)
            return
        print_json(
            {
                "db": str(db),
                "study": marts.info,
                "data_summary": marts.notes,
                "models": [
                    each
                    for metric in marts.metrics
                    for each in answers.weaknesses(marts, marts.models, metric)
                ],
                "causes": causes.of_models(marts, marts.models),
                "suspect_references": marts.rows("from suspect_references where is_suspect"),
            }
        )
