"""The mined subgroups: their figures, their parts, and those that a report has room for."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from misheard.queries.marts import Marts, Row
from misheard.queries.report.question import Question, rows_of
from misheard_analysis.statistics.significance import MIN_SPEAKERS
from misheard_ingest.notes import counted

_ROWS_AT_ONCE = 5_000_000
_CHOSEN = """
    with chosen as (select unnest($1::text[]) as subgroup_id, generate_subscripts($1::text[], 1) - 1 as place)
"""
_HISTOGRAM = """
    with differences as (
        select {{keys}}, {0} as difference from {1} where {{wanted}} and difference is not null
    ),
    widths as (
        select {{keys}},
            coalesce(nullif(greatest(max(difference), 0) - least(min(difference), 0), 0), 0.01) / 40 as width
        from differences group by all
    ),
    bins as (
        select {{keys}}, width, sign(difference) * ceil(abs(difference) / width) as bin,
            count(*) as n_subgroups
        from differences join widths using ({{keys}})
        group by all
    )
    select
        {{keys}},
        width * case sign(bin) when 1 then bin - 1 when -1 then bin else -0.2 end as low,
        width * case sign(bin) when 1 then bin when -1 then bin + 1 else 0.2 end as high,
        n_subgroups
    from bins
    order by bin = 0, bin
"""


def coverage(marts: Marts, questions: list[Question]) -> Iterator[list[Row]]:
    return rows_of(marts, questions, "from coverage where {wanted}", "from gain_coverage where {wanted}")


def adjusted_gaps(marts: Marts, questions: list[Question]) -> Iterator[dict[str, Row]]:
    """By item. A pair has none."""
    for rows in rows_of(marts, questions, "from adjusted_gaps where {wanted}", ""):
        yield {row["subgroup"]: row for row in rows}


def global_shapley(marts: Marts, questions: list[Question]) -> Iterator[list[Row]]:
    return rows_of(
        marts, questions, "from global_shapley where {wanted}", "from gain_global_shapley where {wanted}"
    )


def gain_summaries(marts: Marts, questions: list[Question]) -> Iterator[list[Row]]:
    """One row for a pair that has any gain, and else none."""
    return rows_of(marts, questions, "", "from gain_summary where {wanted}")


def histograms(marts: Marts, questions: list[Question]) -> Iterator[list[Row]]:
    """Of every subgroup's divergence or gain. Subgroups that do not differ have a thin bin of their own."""
    of_model = _HISTOGRAM.format("divergence", "subgroup_performance")
    for rows in rows_of(marts, questions, of_model, _HISTOGRAM.format("gain", "subgroup_gain")):
        yield [{column: row[column] for column in ("low", "high", "n_subgroups")} for row in rows]


def parts(marts: Marts, question: Question, kept: list[Row], attribute: str) -> dict[str, Row]:
    """By the attribute's value, the figures of each subgroup that has that value and the `kept` items."""
    figures = "subgroup_performance where model = ?"
    if question.old is not None:
        figures = "subgroup_gain where model_from = ? and model_to = ?"
    rows = marts.rows(
        f"""
        with figures as (from {figures} and metric = ?),
        wanted as (select ?::text as split_by, ?::text[][] as kept),
        parts as (
            select subgroup_id, any_value(attribute_value) filter (where attribute = split_by) as part
            from subgroup_items cross join wanted group by subgroup_id
            having count(*) = any_value(len(kept)) + 1
                and bool_and(attribute = split_by or list_contains(kept, [attribute, attribute_value]))
        )
        from figures join parts using (subgroup_id)
        """,
        *question.key,
        attribute,
        [[item["attribute"], item["attribute_value"]] for item in kept],
    )
    return {row["part"]: row for row in rows}


def explanations(marts: Marts, wanted: list[tuple[Question, str]]) -> dict[tuple[Question, str], list[Row]]:
    """Rows of `explain_subgroup` for each question and subgroup_id, mined or not."""
    found: dict[tuple[Question, str], list[Row]] = {key: [] for key in wanted}
    for batch in in_batches(marts, list(found)):
        asked = [(n, group, model, metric.name, old) for n, ((model, metric, old), group) in enumerate(batch)]
        sql = """
            select number, explained.* from (
                select unnest(?) as number, unnest(?) as group_id, unnest(?) as new_name,
                    unnest(?) as metric_name, unnest(?::text[]) as old_name
            ),
            explain_subgroup(new_name, group_id, of_metric := metric_name, old_model := old_name) explained
            order by abs(shapley) desc, item
        """
        for row in marts.rows(sql, *map(list, zip(*asked, strict=True))):
            found[batch[row["number"]]].append(row)
    return found


def in_batches[T](marts: Marts, groups: list[T]) -> list[list[T]]:
    """Groups share a call of a stored macro, and so its planning and its scans."""
    size = max(1, _ROWS_AT_ONCE // marts.info["n_utterances"])
    return [groups[first : first + size] for first in range(0, len(groups), size)]


def those_that_fit(marts: Marts, models: list[str], findings: list[str], n_numbers: int) -> list[str]:
    """Their ids, the whole set's first."""
    sql = Path(__file__).with_name("subgroups_that_fit.sql").read_text(encoding="utf-8")
    rows = marts.rows(sql, findings, models, len(models) * len(marts.metrics), n_numbers)
    return [row["subgroup_id"] for row in rows]


def described(marts: Marts, subgroup_ids: list[str]) -> list[Row]:
    """In the order given: `subgroup`, `n_utterances` and `items`, which are [attribute, value]."""
    return marts.rows(
        f"""
        {_CHOSEN}
        select any_value(subgroup) as subgroup, any_value(n_utterances) as n_utterances,
            coalesce(list([attribute, attribute_value]) filter (where attribute is not null), []) as items
        from chosen join subgroups using (subgroup_id) left join subgroup_items using (subgroup_id)
        group by place order by place
        """,
        subgroup_ids,
    )


def values(marts: Marts, subgroup_ids: list[str], models: list[str]) -> list[tuple[Any, ...]]:
    """Metric, model, the subgroup's place among the ids, and its value."""
    return _figures(marts, "metric_value", "subgroup_performance", subgroup_ids, models)


def shapley_values(marts: Marts, subgroup_ids: list[str], models: list[str]) -> list[tuple[Any, ...]]:
    """Metric, model, the subgroup's place among the ids, attribute, value and Shapley value."""
    return _figures(marts, "attribute, attribute_value, shapley", "subgroup_shapley", subgroup_ids, models)


def all_global_shapley(marts: Marts, models: list[str]) -> list[Row]:
    return marts.rows("from global_shapley where model in ?", models)


def _figures(marts: Marts, columns: str, mart: str, *parameters: list[str]) -> list[tuple[Any, ...]]:
    """Tuples, as there may be 150,000."""
    sql = f"select metric, model, place, {columns} from {mart} join chosen using (subgroup_id)"
    return marts.connection.execute(f"{_CHOSEN} {sql} where model in $2", parameters).fetchall()


def shortage(marts: Marts, item: Row) -> str:
    """What an item lacks to be searched, and to be confirmed."""
    short = {"utterance": marts.info["min_count"] - item["n_utterances"]}
    short[marts.unit] = max(short.get(marts.unit, 0), MIN_SPEAKERS - item["n_speakers"])
    return " and ".join(counted(n, f"more {noun}") for noun, n in short.items() if n > 0)
