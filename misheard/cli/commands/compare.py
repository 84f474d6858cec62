"""`misheard compare` and `check`: should we switch models?"""

import sys
from pathlib import Path
from typing import Literal

import click

from misheard.cli.commands.options import db_option, format_option, json_option, metric_option

EXIT_STATUS = {"pass": 0, "fail": 1, "inconclusive": 3}


@click.command()
@click.argument("old")
@click.argument("new")
@db_option
@metric_option
@format_option("markdown")
@json_option
def compare(old: str, new: str, db: Path, metric: str | None, output_format: str, as_json: bool) -> None:
    """Show who is hurt and helped by a new model, and what is unsure.

    \b
    Example:
      misheard compare wav2vec2 whisper
    """
    from misheard.cli.terminal import as_plain, print_json, printing_as, showing_ranges
    from misheard.cli.terminal.comparisons import show_comparison
    from misheard.queries import answers, causes
    from misheard.queries.marts import Marts

    with Marts(db) as marts, showing_ranges(marts.bins), printing_as(output_format):
        [comparison] = answers.comparisons(marts, [marts.pair(old, new)], marts.metric(metric))
        why = causes.of_difference(marts, new, comparison.metric, old=old)
        caveats = answers.caveats(marts, [old, new], comparison.metric, () if as_json else why.counted_topics)
        if as_json:
            print_json(as_plain(comparison) | {"causes": why, "caveats": caveats})
        else:
            show_comparison(comparison, why, caveats, marts.unit)


@click.command()
@click.argument("old")
@click.argument("new")
@click.option(
    "--tolerance", type=float, default=0.01, show_default=True, help="The harm to accept: 0.01 is one point."
)
@click.option(
    "--require",
    type=click.Choice(["all", "watched"]),
    default="all",
    show_default=True,
    help="The groups that must be shown safe. Any other can still fail the gate.",
)
@db_option
@metric_option
@format_option("markdown", "junit")
@json_option
def check(
    old: str,
    new: str,
    tolerance: float,
    require: Literal["all", "watched"],
    db: Path,
    metric: str | None,
    output_format: str,
    as_json: bool,
) -> None:
    """Gate a release: pass (exit 0), fail (1) or inconclusive (3).

    It passes only on evidence that harm is within the tolerance, overall and in every required group.

    \b
    Examples:
      misheard check wav2vec2 whisper --tolerance 0.02
      misheard check wav2vec2 whisper --require watched --format markdown
    """
    from misheard.cli.terminal import as_plain, print_json, printing_as, showing_ranges
    from misheard.cli.terminal.checks import show_check, show_junit
    from misheard.queries import answers, gate
    from misheard.queries.marts import Marts

    with Marts(db) as marts, showing_ranges(marts.bins), printing_as(output_format):
        found = gate.release_check(marts, *marts.pair(old, new), marts.metric(metric), tolerance, require)
        caveats = answers.caveats(marts, [old, new], found.metric)
        if as_json:
            print_json(as_plain(found) | {"advice": found.advice, "caveats": caveats})
        else:
            (show_junit if output_format == "junit" else show_check)(found, caveats)
    sys.exit(EXIT_STATUS[found.verdict])
