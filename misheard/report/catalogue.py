"""The subgroups that the page can search, split and explain, with each model's figures for them.

Pairs are not stored: a gain and its Shapley values are the difference of two models', as in the marts.
"""

from pathlib import Path
from typing import Any

from misheard.queries.marts import Marts, Row
from misheard.report import limits
from misheard.report.charts import item_label

_MOST_WANTED = Path(__file__).with_name("most_wanted.sql")
_CHOSEN = "(select unnest($1::text[]) as subgroup_id, generate_subscripts($1::text[], 1) - 1 as place)"
_ITEMS = "(select attribute, attribute_value, row_number() over () - 1 as item from items where is_frequent)"
_WITH_ITEMS = f"join {_ITEMS} using (attribute, attribute_value)"


def chosen_subgroups(marts: Marts, models: list[str], findings: list[str]) -> list[str]:
    """The ids of all that fit, the whole set's first."""
    sql = _MOST_WANTED.read_text(encoding="utf-8")
    rows = marts.rows(sql, findings, models, len(models) * len(marts.metrics), limits.CATALOGUE_NUMBERS)
    return [row["subgroup_id"] for row in rows]


def catalogue(marts: Marts, models: list[str], subgroup_ids: list[str]) -> Row:
    items = marts.rows(f"from {_ITEMS} order by item")
    subgroups = marts.rows(
        f"""
        select any_value(n_utterances) as n_utterances,
            coalesce(list(item order by item) filter (where item is not null), []) as items
        from {_CHOSEN} join subgroups using (subgroup_id)
        left join (from subgroup_items {_WITH_ITEMS}) using (subgroup_id)
        group by place order by place
        """,
        subgroup_ids,
    )
    series: dict[tuple[str, str], Row] = {
        (metric.name, model): {
            "values": [None] * len(subgroups),
            "shapley": [[None] * len(subgroup["items"]) for subgroup in subgroups],
            "global": [None] * len(items),
        }
        for metric in marts.metrics
        for model in models
    }

    def figures(columns: str, source: str) -> list[tuple[Any, ...]]:
        sql = f"with chosen as {_CHOSEN} select metric, model, {columns} from {source} where model in $2"
        return marts.connection.execute(sql, [subgroup_ids, models]).fetchall()

    chosen = "join chosen using (subgroup_id)"
    for metric, model, place, value in figures("place, metric_value", f"subgroup_performance {chosen}"):
        series[metric, model]["values"][place] = value
    shares = figures("place, item, shapley", f"subgroup_shapley {chosen} {_WITH_ITEMS}")
    for metric, model, place, item, value in shares:
        series[metric, model]["shapley"][place][subgroups[place]["items"].index(item)] = value
    for metric, model, item, value in figures("item, shapley", f"global_shapley {_WITH_ITEMS}"):
        series[metric, model]["global"][item] = value
    return {
        "items": [{"attribute": row["attribute"], "label": item_label(row)} for row in items],
        "subgroups": subgroups,
        "series": [[series[metric.name, model] for model in models] for metric in marts.metrics],
    }
