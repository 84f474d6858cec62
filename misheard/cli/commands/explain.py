"""`misheard explain`: why a subgroup differs."""

from pathlib import Path

import click

from misheard.cli.commands.options import db_option, json_option, metric_option
from misheard_ingest.errors import InputError


@click.command()
@click.argument("subgroup", metavar="[SUBGROUP]", nargs=-1)
@db_option
@click.option("--model", "models", metavar="NAME", multiple=True, help="In place of every model. Repeatable.")
@click.option("--from", "old", metavar="OLD", help="Explain the change from this model instead.")
@metric_option
@json_option
def explain(
    subgroup: tuple[str, ...],
    db: Path,
    models: tuple[str, ...],
    old: str | None,
    metric: str | None,
    as_json: bool,
) -> None:
    """Share a subgroup's difference among its items, by Shapley value.

    SUBGROUP is a subgroup_id, or attribute=value items in any order. Without it, each model's first finding.

    \b
    Examples:
      misheard explain
      misheard explain noise=chatter pace=fast --model whisper
      misheard explain "noise=chatter, pace=fast" --from wav2vec2 --model whisper
    """
    from misheard.cli.terminal import print_json
    from misheard.cli.terminal.explanations import show_confusions, show_explanation
    from misheard.queries import answers
    from misheard.queries.marts import Marts

    with Marts(db) as marts:
        chosen, old = marts.metric(metric), old and marts.model(old)
        names = [marts.model(name) for name in models] or [name for name in marts.models if name != old]
        if old:
            names = [marts.pair(old, name)[1] for name in names or [old]]
        asked = marts.subgroup(", ".join(part.strip(", ") for part in subgroup)) if subgroup else None
        explanations = [
            answers.explanation(marts, row, name, chosen, old)
            for name in names
            if (row := asked or answers.first_finding(marts, name, chosen, old))
        ]
        if not explanations:
            raise InputError(
                f"{db} has no finding to explain. Name a subgroup: `misheard top --subgroups` lists some."
            )
        if as_json:
            print_json(explanations)
            return
        for explanation in explanations:
            show_explanation(explanation)
        if len(explanations) == 1:
            [only] = explanations
            confusions = "from subgroup_confusions(?, ?, top := 5)"
            show_confusions(marts.rows(confusions, only.model, only.subgroup["subgroup_id"]), only.model)
