"""`misheard explain`: why a subgroup differs."""

from pathlib import Path

import click

from misheard.cli.commands.options import db_option, json_option, metric_option, models_option
from misheard_ingest.errors import InputError


@click.command()
@click.argument("subgroup", metavar="[SUBGROUP]", nargs=-1)
@db_option
@models_option
@click.option("--from", "old", metavar="OLD", help="Explain the change from this model instead.")
@click.option("--against", metavar="SUBGROUP", help="Compare with this group, as a difference and a ratio.")
@metric_option
@json_option
def explain(
    subgroup: tuple[str, ...],
    db: Path,
    models: tuple[str, ...],
    old: str | None,
    against: str | None,
    metric: str | None,
    as_json: bool,
) -> None:
    """Say why a group differs: each item's share, and what the group is mixed up with.

    SUBGROUP is a subgroup_id, or any items and ranges in any order. Without it, each model's first finding.

    \b
    Examples:
      misheard explain
      misheard explain noise=chatter pace=fast --model whisper
      misheard explain "noise=chatter, pace=fast" --from wav2vec2 --model whisper
      misheard explain accent=scottish --against accent=american --model whisper
    """
    from misheard.cli.terminal import as_plain, print_json, print_line, showing_ranges
    from misheard.cli.terminal.explanations import show_confusions, show_explanation
    from misheard.queries.causes import Causes, confusions, of_difference
    from misheard.queries.classes import is_about_slots, predicts_labels
    from misheard.queries.explanations import first_finding, in_context, why_no_value
    from misheard.queries.marts import Marts, Row

    with Marts(db) as marts, showing_ranges(marts.bins):
        chosen, old = marts.metric(metric), old and marts.model(old)
        names = [marts.model(name) for name in models] or [
            name for name in marts.current_models if name != old
        ]
        if old:
            names = [marts.pair(old, name)[1] for name in names or [old]]
        asked = marts.subgroup(", ".join(part.strip(", ") for part in subgroup)) if subgroup else None
        other = marts.subgroup(against) if against else None
        groups = {
            name: group for name in names if (group := asked or first_finding(marts, name, chosen, old))
        }
        unexplained = [name for name in names if name not in groups]
        reason = why_no_value(marts, unexplained, chosen, old) if unexplained else None
        if not groups:
            raise InputError(
                reason
                or f"{db} has no finding to explain. Name a subgroup: `misheard top --subgroups` lists some."
            )
        [(first, its_group), *others] = groups.items()
        has_confusions = not (as_json or others or is_about_slots(chosen))

        def in_words(own: Marts) -> tuple[list[Causes], list[Row]]:
            confused = confusions(own, first, its_group.key) if has_confusions else []
            causes = [of_difference(own, name, chosen, group.key, old) for name, group in groups.items()]
            return causes, confused

        with marts.meanwhile(in_words) as words:
            explained = [in_context(marts, group, name, chosen, old, other) for name, group in groups.items()]
            causes, confused = words()
        told = zip(explained, causes, strict=True)
        if as_json:
            print_json([as_plain(each) | {"causes": why} for each, why in told])
            return
        if reason:
            print_line(reason)
            print_line()
        for each, why in told:
            show_explanation(each, why)
        if confused:
            show_confusions(confused, first, of_labels=predicts_labels(marts, first))
