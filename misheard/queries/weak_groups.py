"""A model's weak groups as conditions that another table can be held against."""

from typing import NamedTuple

from misheard.queries import answers
from misheard.queries.marts import Marts, Metric, Row
from misheard_ingest.errors import InputError


class WeakGroup(NamedTuple):
    """`conditions` are rows of `subgroup_conditions`. `shortfall` is how much worse than overall it is."""

    subgroup: str
    shortfall: float
    is_confirmed: bool
    conditions: list[Row]


def weak_groups(marts: Marts, model: str, metric: Metric) -> list[WeakGroup]:
    """The confirmed findings, items and watched groups, or without any, the leads."""
    [found] = answers.weaknesses(marts, [model], metric)
    items = marts.rows("from coverage where model = ? and metric = ? and is_significant", model, metric.name)
    sign = -1 if metric.higher_is_better else 1
    confirmed = [
        row
        for row in items + found.watched + found.confirmed
        if row["is_significant"] and sign * row["divergence"] > 0
    ]
    if not (rows := {row["subgroup"]: row for row in confirmed or found.leads}):
        raise InputError(
            answers.why_no_value(marts, [model], metric)
            or f"{model!r} has no weakness and no lead in {marts.db}, so there is nothing to select by."
        )
    keys = [row.get("subgroup_id") or label for label, row in rows.items()]
    conditions = marts.rows("from (select distinct unnest(?) as key), subgroup_conditions(key)", keys)
    return [
        WeakGroup(
            label,
            sign * row["divergence"],
            bool(confirmed),
            [each for each in conditions if each["key"] == key],
        )
        for key, (label, row) in zip(keys, rows.items(), strict=True)
    ]


def likely_gaps(marts: Marts, model: str, metric: Metric) -> dict[str, dict[str, float]]:
    """By attribute, the best guess at the shortfall of each category that is not confirmed as weak."""
    rows = marts.rows(
        """
        select attribute, attribute_value, $3 * (shrunk_value - (metric_value - divergence)) as gap
        from coverage join items using (attribute, attribute_value)
        where model = $1 and metric = $2 and upper_edge is null and gap is not null
            and not (is_significant and shortfall > 0)
        """,
        model,
        metric.name,
        -1 if metric.higher_is_better else 1,
    )
    gaps: dict[str, dict[str, float]] = {}
    for row in rows:
        gaps.setdefault(row["attribute"], {})[row["attribute_value"]] = row["gap"]
    return gaps


def values_in_test_set(marts: Marts, column: str) -> list[str]:
    """The distinct values of a column of `utterances`."""
    query = f"select distinct {column} from utterances where {column} is not null"
    return [value for (value,) in marts.connection.execute(query).fetchall()]
