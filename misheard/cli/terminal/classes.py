"""Prints how models do on each class, type of slot and listed term."""

from misheard.cli.terminal.output import print_line, print_table
from misheard.queries import classes, wording
from misheard.queries.marts import Marts, Metric

MOST_ROWS = 5


def show_overview(marts: Marts) -> None:
    """A line for each model."""
    if macro := classes.macro_f1(marts):
        fields = {row["field"]: f"macro-F1, {row['field']}" for row in macro}
        values = {(row["model"], row["field"]): row["macro_f1"] for row in macro}
        confusions = {
            model: f"{row['class']}, predicted as {row['mistaken_for']} ({row['n_mistaken_for']:,})"
            for model, row in classes.commonest_confusions(marts).items()
        }
        last = ["commonest confusion"] if confusions else []
        rows = [
            [
                model,
                *(_share(values.get((model, f))) for f in fields),
                *(confusions.get(model, "") for _ in last),
            ]
            for model in marts.models
            if any(row["model"] == model for row in macro)
        ]
        print_table(["model", *fields.values(), *last], rows, left={0, len(fields) + 1})
        print_line()
    if totals := classes.term_totals(marts):
        rows = [
            [
                row["model"],
                *(f"{row[count]:,}" for count in ("n_said", "n_missed", "n_invented")),
                ", ".join(row["most_missed"] or ()),
            ]
            for row in totals
        ]
        print_table(["model", "terms said", "missed", "invented", "missed most"], rows, left={0, 4})
        print_line()


def show_worst(marts: Marts, model: str, metric: Metric, limit: int) -> None:
    limit = min(limit, MOST_ROWS)
    if worst := classes.worst_classes(marts, model, metric, limit):
        rows = [
            [
                row["class"],
                f"{row['n_true']:,}",
                *(_share(row[column]) for column in ("precision", "recall", "f1")),
                f"{row['mistaken_for']} ({row['n_mistaken_for']:,})",
            ]
            for row in worst
        ]
        headers = [worst[0]["field"], "true", "precision", "recall", "F1", "most often predicted as"]
        print_line("The classes missed most often; class_performance has them all.", "dim", indent=2)
        print_table(headers, rows, left={0, 5})
        print_line()
    if worst := classes.worst_terms(marts, model, limit):
        rows = [
            [
                row["term"],
                *(f"{row[count]:,}" for count in ("n_said", "n_missed", "n_invented")),
                (row["heard_as"] or "(nothing)") if row["n_missed"] else "",
            ]
            for row in worst
        ]
        print_line("The terms with most errors; term_performance has them all.", "dim", indent=2)
        print_table(["term", "said", "missed", "invented", "most often heard as"], rows, left={0, 4})
        print_line()


def _share(value: float | None) -> str:
    return wording.ABSENT if value is None else f"{value:.1%}"
