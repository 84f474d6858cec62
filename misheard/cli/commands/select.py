"""`misheard select`: from a finding to the data that would fix it."""

from pathlib import Path

import click

from misheard.cli.commands.options import db_option, json_option, metric_option

GROUPS_SHOWN = 10


@click.command()
@click.argument("pool", type=click.Path(path_type=Path))
@click.option("--model", metavar="NAME", help="[default: the only model, or the newest release]")
@click.option("--budget", type=click.IntRange(1), metavar="N", required=True, help="The most rows to take.")
@click.option(
    "--out", type=click.Path(path_type=Path), required=True, help="A new .csv, .tsv, .jsonl or .parquet file."
)
@db_option
@metric_option
@json_option
def select(
    pool: Path, model: str | None, budget: int, out: Path, db: Path, metric: str | None, as_json: bool
) -> None:
    """Pick the rows of another table to collect or train on first.

    It picks rows in the model's weak groups, spread over speakers who are not in the test set.
    POOL names its columns as the study does, and needs no labels.

    \b
    Example:
      misheard select unlabelled.csv --model whisper --budget 500 --out next.csv
    """
    from misheard.cli.terminal import print_json, print_line
    from misheard.cli.terminal.findings import show_caveats
    from misheard.cli.terminal.output import print_table
    from misheard.queries import wording
    from misheard.queries.marts import Marts
    from misheard.selection import selecting, writing

    writing.check_place(out)
    with Marts(db) as marts:
        chosen, bins = marts.metric(metric), marts.bins
        found = selecting.select(marts, marts.model(model), chosen, budget, pool)
    caveats = found.caveats + writing.save(found.table, out)
    if as_json:
        print_json({"out": str(out), "n_rows": len(found.rows), "groups": found.groups, "caveats": caveats})
        return
    print_line(found.summary, "bold")
    rows = [
        [
            f"{row['n_selected']:,}",
            f"{row['n_in_pool']:,}",
            wording.points(row["shortfall"], chosen).removeprefix("+"),
            bins.shown(row["subgroup"]),
        ]
        for row in found.groups[:GROUPS_SHOWN]
    ]
    print_table(["selected", "of", "worse by", "subgroup"], rows, left={3})
    if hidden := len(found.groups) - len(rows):
        print_line(f"Not shown: {hidden} more. --json lists all.", "dim", indent=2)
    show_caveats(caveats)
    print_line(f"\nWrote {out}: the pool's columns, and {found.table.column_names[-1]}.")
