"""Prints how models do on each class, type of slot and listed term."""

from misheard.cli.terminal.output import print_line, print_table
from misheard.queries import classes
from misheard.queries.marts import Marts, Metric

MOST_ROWS = 5


def show_overview(marts: Marts) -> None:
    for table in classes.overviews(marts, marts.models):
        _show(table)


def show_worst(marts: Marts, model: str, metric: Metric, limit: int) -> None:
    limit, of_slots = min(limit, MOST_ROWS), classes.is_about_slots(metric)
    for title, table in (
        (
            "Missed most often; class_performance has all.",
            classes.worst_classes(marts, model, limit, of_slots=of_slots),
        ),
        ("Terms with most errors; term_performance has all.", classes.worst_terms(marts, model, limit)),
    ):
        if table.rows:
            print_line(title, "dim", indent=2)
            _show(table)


def _show(table: classes.Table) -> None:
    print_table(table.headers, table.rows, left={0, len(table.headers) - 1})
    print_line()
