"""Prints the models in order, a line each."""

from misheard.cli.terminal.output import print_line, print_table
from misheard.queries import wording
from misheard.queries.answers import Weaknesses
from misheard.queries.ranking import Ranking


def show_ranking(ranked: Ranking, found: list[Weaknesses]) -> None:
    """`found` is in the ranking's order."""
    metric = ranked.metric
    rows = [
        [
            row["place"],
            row["model"],
            wording.value(row["metric_value"], metric),
            wording.value_interval(row, metric),
            each.in_brief,
        ]
        for row, each in zip(ranked.rows, found, strict=True)
    ]
    print_table(["", "model", wording.name(metric), "95% interval", "worse for"], rows, left={0, 1, 4})
    print_line()
