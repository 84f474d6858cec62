"""The subgroups that the page can search, split and explain, with each model's figures for them.

Pairs are not stored: a gain and its Shapley values are the difference of two models', as in the marts.
"""

from misheard.queries.marts import Marts, Row
from misheard.queries.report import subgroups
from misheard.report.charts.chart_rows import label_of
from misheard.report.page.packing import Numbers, rounded

_DECIMALS_OF_A_RATE = 7


def catalogue(marts: Marts, models: list[str], subgroup_ids: list[str], items: list[Row]) -> Row:
    items = [item for item in items if item["is_frequent"]]
    numbers = {(item["attribute"], item["attribute_value"]): number for number, item in enumerate(items)}
    described = subgroups.described(marts, subgroup_ids)
    groups = [
        {"n_utterances": row["n_utterances"], "items": sorted(numbers[a, v] for a, v in row["items"])}
        for row in described
    ]
    series: dict[tuple[str, str], Row] = {
        (metric.name, model): {
            "values": [None] * len(groups),
            "shapley": [[None] * len(group["items"]) for group in groups],
            "global": [None] * len(items),
        }
        for metric in marts.metrics
        for model in models
    }
    decimals = {metric.name: _DECIMALS_OF_A_RATE if metric.is_rate else None for metric in marts.metrics}
    for metric, model, place, value in subgroups.values(marts, subgroup_ids, models):
        series[metric, model]["values"][place] = rounded(value)
    for metric, model, place, attribute, value, share in subgroups.shapley_values(
        marts, subgroup_ids, models
    ):
        at = groups[place]["items"].index(numbers[attribute, value])
        series[metric, model]["shapley"][place][at] = rounded(share, decimals[metric])
    for row in subgroups.all_global_shapley(marts, models):
        number = numbers[row["attribute"], row["attribute_value"]]
        series[row["metric"], row["model"]]["global"][number] = rounded(row["shapley"])
    return {
        "items": [{"attribute": item["attribute"], "label": item["label"]} for item in items],
        "subgroups": groups,
        "labels": [label_of(row) for row in described],
        "series": Numbers([[series[metric.name, model] for model in models] for metric in marts.metrics]),
    }
