"""Every model on every single value of an attribute, and on the whole set."""

from misheard.queries.marts import Marts, Metric, Row


def standings(marts: Marts, models: list[str], metric: Metric, labels: list[str]) -> list[Row]:
    """`subgroup`, `model`, `metric_value`, and `is_behind` where the group's best model is clearly better.

    Only models with the same test set are set against each other.
    """
    sql = """
        with figures as (
            select subgroup, model, metric, metric_value from coverage where subgroup in $3
            union all
            select '(all)', model, metric, metric_value from model_performance
        ),
        placed as (
            select *, first_value(model) over (
                partition by subgroup, test_set_id order by $4 * metric_value nulls last, model_order
            ) as model_from
            from figures join models using (model) where metric = $1 and model in $2
        ),
        gains as (
            select subgroup, model_from, model_to as model, metric, ci_low, ci_high from gain_coverage
            union all
            select '(all)', model_from, model_to, metric, ci_low, ci_high from model_gain
        )
        select subgroup, model, metric_value, coalesce(ci_low > 0 or ci_high < 0, false) as is_behind
        from placed left join gains using (subgroup, model_from, model, metric)
    """
    return marts.rows(sql, metric.name, models, labels, -1 if metric.higher_is_better else 1)
