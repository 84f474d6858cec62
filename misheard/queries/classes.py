"""How models do on each class, type of slot and listed term, as tables for the terminal and the report."""

from typing import NamedTuple

from misheard.queries import wording
from misheard.queries.marts import Marts, Metric
from misheard_ingest.notes import counted

_TERM_COUNTS = ("n_said", "n_missed", "n_invented")


class Table(NamedTuple):
    """The first column and the last hold text, and the others figures."""

    headers: list[str]
    rows: list[list[str]]


def is_about_slots(metric: Metric) -> bool:
    return metric.name in ("slot_f1", "slu_f1")


def predicts_labels(marts: Marts, model: str) -> bool:
    return bool(marts.rows("from utterance_predictions where model = ? limit 1", model))


def overviews(marts: Marts, models: list[str]) -> list[Table]:
    """A row for each model."""
    return [table for table in (_macro_f1(marts, models), _term_totals(marts, models)) if table.rows]


def worst_classes(marts: Marts, model: str, limit: int, *, of_slots: bool) -> Table:
    """Those that are missed most often."""
    worst = marts.rows(
        """from class_performance where model = ? and kind = ? and n_correct < n_true
        order by n_true - n_correct desc, class limit ?""",
        *(model, "slot" if of_slots else "label", limit),
    )
    rows = [
        [
            row["class"],
            f"{row['n_true']:,}",
            *(_share(row[column]) for column in ("precision", "recall", "f1")),
            f"{row['mistaken_for']}, {counted(row['n_mistaken_for'], 'time')}",
        ]
        for row in worst
    ]
    field = worst[0]["field"] if worst else "class"
    return Table([field, "true", "precision", "recall", "F1", "most often mistaken for"], rows)


def worst_terms(marts: Marts, model: str, limit: int) -> Table:
    worst = marts.rows(
        """from term_performance where model = ? and n_missed + n_invented > 0
        order by n_missed + n_invented desc, term limit ?""",
        *(model, limit),
    )
    rows = [
        [
            row["term"],
            *(f"{row[count]:,}" for count in _TERM_COUNTS),
            (row["heard_as"] or "(nothing)") if row["n_missed"] else "",
        ]
        for row in worst
    ]
    return Table(["term", "said", "missed", "invented", "most often heard as"], rows)


def _macro_f1(marts: Marts, models: list[str]) -> Table:
    """Label columns stand apart here: each way of joining them that a model invents would be a class."""
    found = marts.rows("""
        select model, field, macro_f1,
            first((class, mistaken_for, n_mistaken_for) order by n_mistaken_for desc, class)
                filter (where mistaken_for not in ('(nothing)', '(another value)')) as worst,
            kind = 'label' and bool_or(kind = 'part') over () as is_joined
        from class_performance group by model, kind, field, macro_f1 order by kind, field
    """)
    fields = list(dict.fromkeys(row["field"] for row in found if not row["is_joined"]))
    rows = []
    for model in models:
        if own := {row["field"]: row for row in found if row["model"] == model}:
            worst = next(iter(own.values()))["worst"]
            scores = (_share(own[field]["macro_f1"] if field in own else None) for field in fields)
            rows.append([model, *scores, "{} mistaken for {} ({:,})".format(*worst) if worst else ""])
    return Table(["model", *(f"macro-F1, {field}" for field in fields), "commonest confusion"], rows)


def _term_totals(marts: Marts, models: list[str]) -> Table:
    totals = marts.rows("""
        select model, sum(n_said) as n_said, sum(n_missed) as n_missed, sum(n_invented) as n_invented,
            list(term order by n_missed desc, term) filter (where n_missed > 0)[:3] as most_missed
        from term_performance join models using (model) group by model, model_order order by model_order
    """)
    rows = [
        [row["model"], *(f"{row[count]:,}" for count in _TERM_COUNTS), ", ".join(row["most_missed"] or ())]
        for row in totals
        if row["model"] in models
    ]
    return Table(["model", "terms said", "missed", "invented", "missed most"], rows)


def _share(value: float | None) -> str:
    return wording.ABSENT if value is None else f"{value:.1%}"
