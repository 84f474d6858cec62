"""`misheard compare` and `check`: should we switch models?"""

import sys
from pathlib import Path

import click

from misheard.cli.commands.options import db_option, json_option, metric_option

EXIT_STATUS = {"pass": 0, "fail": 1, "inconclusive": 3}


@click.command()
@click.argument("old")
@click.argument("new")
@db_option
@metric_option
@json_option
def compare(old: str, new: str, db: Path, metric: str | None, as_json: bool) -> None:
    """Show who is hurt and helped by a new model, and what is unsure.

    \b
    Example:
      misheard compare wav2vec2 whisper
    """
    from misheard.cli.terminal import as_plain, print_json
    from misheard.cli.terminal.comparisons import show_comparison
    from misheard.queries import answers
    from misheard.queries.marts import Marts

    with Marts(db) as marts:
        comparison = answers.comparison(marts, *marts.pair(old, new), marts.metric(metric))
        caveats = answers.caveats(marts, [old, new], comparison.metric)
        if as_json:
            print_json(as_plain(comparison) | {"caveats": caveats})
        else:
            show_comparison(comparison, caveats, marts.unit)


@click.command()
@click.argument("old")
@click.argument("new")
@click.option(
    "--tolerance", type=float, default=0.01, show_default=True, help="The harm to accept: 0.01 is one point."
)
@db_option
@metric_option
@json_option
def check(old: str, new: str, tolerance: float, db: Path, metric: str | None, as_json: bool) -> None:
    """Gate a release: pass (exit 0), fail (1) or inconclusive (3).

    It passes only on evidence that harm is within the tolerance, overall and in every group.

    \b
    Example:
      misheard check wav2vec2 whisper --tolerance 0.02
    """
    from misheard.cli.terminal import print_json
    from misheard.cli.terminal.comparisons import show_check
    from misheard.queries import answers
    from misheard.queries.marts import Marts

    with Marts(db) as marts:
        chosen = marts.metric(metric)
        groups = answers.release_check(marts, *marts.pair(old, new), chosen, tolerance)
        verdict, caveats = groups[0]["overall_verdict"], answers.caveats(marts, [old, new], chosen)
        if as_json:
            settings = {"old": old, "new": new, "metric": chosen, "tolerance": tolerance}
            print_json({"verdict": verdict, **settings, "groups": groups, "caveats": caveats})
        else:
            show_check(groups, old, new, chosen, tolerance, caveats, marts.unit)
    sys.exit(EXIT_STATUS[verdict])
