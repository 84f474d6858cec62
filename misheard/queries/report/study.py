"""The study as a whole: its items, its models' overall values and its data summary."""

from misheard.queries.marts import Marts, Metric, Row


def items(marts: Marts) -> list[Row]:
    """Rows of `items`, each with its `label` and `n_speakers`."""
    named = marts.rows("""
        select attribute, attribute_value, subgroup as label, max(n_speakers) as n_speakers
        from coverage group by all
    """)
    labels = {(row["attribute"], row["attribute_value"]): row for row in named}
    rows = marts.rows("from items")
    return [row | labels[row["attribute"], row["attribute_value"]] for row in rows]


def overall_values(marts: Marts, metric: Metric) -> list[Row]:
    """Rows of `model_performance`, in the models' order."""
    sql = "from model_performance join models using (model) where metric = ? order by model_order"
    return marts.rows(sql, metric.name)


def summary_lines(marts: Marts) -> list[Row]:
    """Rows of `data_summary`, the caveats first."""
    return sorted(marts.notes, key=lambda row: not row["is_caveat"])


def suspect_references(marts: Marts, limit: int) -> list[Row]:
    """The likeliest, each with `n_suspects`, the count of them all."""
    sql = """
        select *, count(*) over () as n_suspects from suspect_references where is_suspect
        order by suspicion desc, utterance_id limit ?
    """
    return marts.rows(sql, limit)


def release_values(marts: Marts, metric: Metric, subgroups: list[str]) -> list[Row]:
    """Rows of `release_history` for these labels, in their order and then the releases'."""
    sql = """
        from release_history where metric = $1 and subgroup in $2
        order by list_position($2, subgroup), release_order
    """
    return marts.rows(sql, metric.name, subgroups)
