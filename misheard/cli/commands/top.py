"""`misheard top`: whom each model fails."""

from pathlib import Path

import click

from misheard.cli.commands.options import db_option, json_option, limit_option, metric_option, models_option


@click.command()
@db_option
@models_option
@metric_option
@limit_option("Rows for each model.", 10)
@click.option(
    "--subgroups", is_flag=True, help="Rank every subgroup by divergence, untested, as the paper does."
)
@json_option
def top(
    db: Path, models: tuple[str, ...], metric: str | None, limit: int, subgroups: bool, as_json: bool
) -> None:
    """Show each model's weaknesses: confirmed ones, then leads.

    \b
    Examples:
      misheard top
      misheard top --model whisper --metric cer
      misheard top --subgroups -n 20
    """
    from misheard.cli.terminal import print_json, showing_ranges
    from misheard.cli.terminal.classes import show_worst
    from misheard.cli.terminal.findings import (
        show_caveats,
        show_legend,
        show_weaknesses,
        show_worst_subgroups,
    )
    from misheard.queries import answers
    from misheard.queries.marts import Marts

    with Marts(db) as marts, showing_ranges(marts.bins):
        chosen = marts.metric(metric)
        names = [marts.model(name) for name in models] or (marts.models if as_json else marts.current_models)
        if subgroups:
            worst = {
                name: marts.rows(
                    "from worst_subgroups(?, of_metric := ?, top := ?)", name, chosen.name, limit
                )
                for name in names
            }
            if as_json:
                print_json([row for rows in worst.values() for row in rows])
            else:
                show_worst_subgroups(worst, chosen)
            return
        found = answers.weaknesses(marts, names, chosen)
        if as_json:
            print_json([weaknesses.first(limit) for weaknesses in found])
            return
        for weaknesses in found:
            show_weaknesses(weaknesses, limit, marts.unit)
            show_worst(marts, weaknesses.model, chosen, limit)
        show_legend(found)
        show_caveats(answers.caveats(marts, names, chosen))
