{{ config(materialized='replaced_function', parameters=['of_model', 'of_subgroup', 'of_metric := null']) }}
{%- set attributes = rows_of(ref('int_items'), 'distinct attribute_id', 'order by all') %}

with series as (
    select * from {{ ref('int_series') }}
    where model = of_model and metric = {{ chosen_metric('of_metric') }}
),

{{ membership('of_subgroup') }},

utterances as (
    {{ with_membership(ref('int_utterance_items')) }}
),

memberships as (
    select
        utterances.is_member as is_inside,
        scores.numerator,
        scores.denominator,
        unnest(cast([{% for (id, ) in attributes %}item_{{ id }}, {% endfor %}] as integer[])) as item_id
    from {{ ref('int_scores') }} as scores
    inner join series using (model_id, metric_id)
    inner join utterances using (utterance_index)
    where scores.numerator != 0 or scores.denominator != 0
),

-- A row for each item, inside the group and outside it.
cells as (
    select
        item_id,
        is_inside,
        count(*) as n,
        sum(numerator) as numerator,
        sum(denominator) as denominator
    from memberships
    group by item_id, is_inside
),

sides as (
    select
        cells.*,
        items.attribute,
        items.attribute_value,
        items.item,
        cells.n / sum(cells.n) over side as utterance_share,
        {{ ratio('cells.denominator', 'sum(cells.denominator) over side') }} as weight_share,
        {{ ratio('sum(cells.numerator) over side', 'sum(cells.denominator) over side') }} as side_value
    from cells
    inner join {{ ref('int_items') }} as items using (item_id)
    window side as (partition by items.attribute_id, cells.is_inside)
),

compared as (
    select
        sides.attribute,
        sides.attribute_value,
        sides.item,
        sum(case when sides.is_inside then sides.utterance_share else 0 end) as share_inside,
        sum(case when sides.is_inside then 0 else sides.utterance_share end) as share_outside,
        sum(case when sides.is_inside then sides.weight_share else 0 end)
        - {{ ratio('sum(sides.denominator)', 'any_value(series.denominator)') }} as excess_weight,
        -- The item's effect is measured within each side, so that the group's own gap is no part of it.
        {{ ratio(
            'sum(sides.numerator - sides.side_value * sides.denominator)',
            'sum(sides.denominator * (1 - sides.weight_share))'
        ) }} as item_effect
    from sides
    cross join series
    group by sides.attribute, sides.attribute_value, sides.item
)

select
    series.model,
    series.metric,
    compared.attribute,
    compared.attribute_value,
    compared.item,
    compared.share_inside,
    compared.share_outside,
    compared.excess_weight * compared.item_effect as explained_divergence
from compared
cross join series
anti join conditions using (attribute)
where
    -- Far more: by 15 points, and at twice the odds.
    compared.share_inside >= compared.share_outside + 0.15
    and compared.share_inside * (1 - compared.share_outside) >= 2 * compared.share_outside * (1 - compared.share_inside)
    and (select not bool_and(cells.is_inside) from cells)
order by abs(explained_divergence) desc nulls first, compared.item asc
