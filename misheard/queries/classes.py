"""How a model does on each class, type of slot and listed term."""

from misheard.queries.marts import Marts, Metric, Row


def is_about_slots(metric: Metric) -> bool:
    return metric.name in ("slot_f1", "slu_f1")


def predicts_labels(marts: Marts, model: str) -> bool:
    return bool(marts.rows("from utterance_predictions where model = ? limit 1", model))


def macro_f1(marts: Marts) -> list[Row]:
    """For each model and field. Several label columns stand apart: a model may join them in ways that no
    utterance does, and each such way would count as a class."""
    return marts.rows("""
        select model, field, macro_f1 from class_performance
        group by model, field, kind, macro_f1
        qualify kind != 'label' or not bool_or(kind = 'part') over () order by kind, field
    """)


def worst_classes(marts: Marts, model: str, metric: Metric, limit: int) -> list[Row]:
    """Those that are missed most often."""
    return marts.rows(
        """from class_performance where model = ? and kind = ? and n_correct < n_true
        order by n_true - n_correct desc, class limit ?""",
        model,
        "slot" if is_about_slots(metric) else "label",
        limit,
    )


def commonest_confusions(marts: Marts) -> dict[str, Row]:
    """Each model's, of one class with another."""
    rows = marts.rows("""
        select distinct on (model) * from class_performance where kind = 'label' and n_mistaken_for > 0
        order by model, n_mistaken_for desc, class
    """)
    return {row["model"]: row for row in rows}


def term_totals(marts: Marts) -> list[Row]:
    return marts.rows("""
        select model, sum(n_said) as n_said, sum(n_missed) as n_missed, sum(n_invented) as n_invented,
            list(term order by n_missed desc, term) filter (where n_missed > 0)[:3] as most_missed
        from term_performance join models using (model) group by model, model_order order by model_order
    """)


def worst_terms(marts: Marts, model: str, limit: int) -> list[Row]:
    return marts.rows(
        """from term_performance where model = ? and n_missed + n_invented > 0
        order by n_missed + n_invented desc, term limit ?""",
        model,
        limit,
    )
