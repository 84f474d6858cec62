"""`misheard history`: what became of each weakness across the releases."""

from pathlib import Path

import click

from misheard.cli.commands.options import db_option, format_option, json_option, limit_option, metric_option


@click.command()
@db_option
@metric_option
@limit_option("Releases, and groups, to show.", 6)
@format_option("markdown")
@json_option
def history(db: Path, metric: str | None, limit: int, output_format: str, as_json: bool) -> None:
    """Follow each weakness across the study's `releases`.

    It says when each appeared, whether it persists and when it was fixed, and catches slow decay.

    \b
    Examples:
      misheard history
      misheard history --format markdown
    """
    from misheard.cli.terminal import print_json, printing_as, showing_ranges
    from misheard.cli.terminal.history import show_history
    from misheard.queries.history import history as read_history
    from misheard.queries.marts import Marts

    with Marts(db) as marts, showing_ranges(marts.bins), printing_as(output_format):
        found = read_history(marts, marts.metric(metric))
        if as_json:
            print_json(found)
        else:
            show_history(found, limit)
