"""The study as a whole: its items, its models' overall values and its data summary."""

from misheard.queries.marts import Marts, Metric, Row


def items(marts: Marts) -> list[Row]:
    """Rows of `items`, each with its `label`."""
    named = marts.rows("select distinct attribute, attribute_value, subgroup from coverage")
    labels = {(row["attribute"], row["attribute_value"]): row["subgroup"] for row in named}
    rows = marts.rows("from items")
    return [row | {"label": labels[row["attribute"], row["attribute_value"]]} for row in rows]


def overall_values(marts: Marts, metric: Metric) -> list[Row]:
    """Rows of `model_performance`, in the models' order."""
    sql = "from model_performance join models using (model) where metric = ? order by model_order"
    return marts.rows(sql, metric.name)


def summary_lines(marts: Marts) -> list[Row]:
    """Rows of `data_summary`, the caveats first."""
    return marts.rows("from data_summary order by not is_caveat, line")
