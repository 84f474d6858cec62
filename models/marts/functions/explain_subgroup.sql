{{ config(parameters=['of_model', 'of_subgroup', 'of_metric := null', 'old_model := null']) }}

-- A mined subgroup's values are stored. Any other's are worked out here, from every subset of its conditions.
-- So are those of two releases that cover different utterances, on the ones that they share.
with series as (
    select
        *,
        case when model = of_model then 1 else -1 end as sign,
        count(distinct cover_series_id) over () = 1 as is_same_cover
    from {{ ref('int_series') }}
    where model in (of_model, old_model) and metric = {{ chosen_metric('of_metric') }}
),

asked as materialized (
    select
        asked.*,
        attributes.attribute_id,
        items.item_id,
        case
            when (select bool_and(series.is_same_cover) from series) then subgroups.subgroup_index
        end as subgroup_index,
        1 << cast(row_number() over (order by asked.item) - 1 as integer) as bit
    from {{ ref('subgroup_conditions') }}(of_subgroup) as asked
    left join {{ ref('stg_attributes') }} as attributes using (attribute)
    left join {{ ref('int_items') }} as items using (attribute, attribute_value)
    left join {{ ref('int_subgroups') }} as subgroups using (subgroup_id)
    qualify count(attributes.attribute_id) over () = count(*) over ()
),

stored as (
    select
        series.series_id,
        asked.bit,
        contributions.shapley,
        scores.n_utterances,
        scores.metric_value
    from asked
    inner join {{ ref('int_shapley') }} as contributions using (subgroup_index, item_id)
    inner join series using (series_id)
    inner join {{ ref('int_subgroup_scores') }} as scores using (series_id, subgroup_index)
    where scores.n_utterances > 0
),

conditions as (
    select * from asked
    where subgroup_index is null
    qualify count(*) over () <= 12
),

masks as (
    select
        wide.utterance_index,
        bit_or(case when {{ meets(ref('stg_attributes')) }} then conditions.bit else 0 end) as mask
    from conditions
    cross join {{ ref('stg_utterance_attributes') }} as wide
    group by wide.utterance_index
),

terms as (
    select
        series.series_id,
        series.kind,
        series.is_same_cover,
        masks.utterance_index,
        masks.mask,
        scores.numerator,
        scores.denominator
    from {{ ref('int_scores') }} as scores
    inner join series using (model_id, metric_id)
    inner join masks using (utterance_index)
),

shared as (
    select utterance_index from terms
    where not is_same_cover
    group by utterance_index
    having count(*) = 2
),

cells as (
    select
        series_id,
        kind,
        mask,
        count(*) as n_utterances,
        sum(numerator) as numerator,
        sum(denominator) as denominator
    from terms
    where is_same_cover or utterance_index in (select shared.utterance_index from shared)
    group by all
),

subsets as (
    select
        unnest(range(bit_or(bit) + 1)) as subset,
        count(*) as size
    from conditions
),

worths as (
    select
        cells.series_id,
        subsets.subset,
        subsets.size,
        sum(cells.n_utterances) as n_utterances,
        {{ metric_value('sum(cells.numerator)', 'sum(cells.denominator)', 'cells.kind') }} as metric_value
    from subsets
    inner join cells on cells.mask & subsets.subset = subsets.subset
    group by cells.series_id, cells.kind, subsets.subset, subsets.size
),

worked_out as (
    select
        joined.series_id,
        conditions.bit,
        sum(
            (joined.metric_value - parent.metric_value)
            * gamma(bit_count(joined.subset)) * gamma(joined.size - bit_count(joined.subset) + 1)
            / gamma(joined.size + 1)
        ) as shapley,
        any_value(joined.n_utterances) filter (where bit_count(joined.subset) = joined.size) as n_utterances,
        any_value(joined.metric_value) filter (where bit_count(joined.subset) = joined.size) as metric_value
    from conditions
    inner join worths as joined on joined.subset & conditions.bit > 0
    inner join worths as parent
        on joined.series_id = parent.series_id and parent.subset = joined.subset - conditions.bit
    group by joined.series_id, conditions.bit
),

contributions as (
    select * from stored
    union all
    select * replace (case when metric_value is null then null else shapley end as shapley) from worked_out
    where n_utterances > 0
)

-- Shapley values are linear, so a gain's are the difference of the two models'.
select
    of_model as model,
    series.metric,
    asked.subgroup_id,
    asked.subgroup,
    asked.attribute,
    asked.attribute_value,
    case when count(contributions.shapley) = count(*) then sum(series.sign * contributions.shapley) end as shapley,
    asked.item,
    cast(any_value(contributions.n_utterances) as bigint) as n_utterances,
    any_value(contributions.metric_value) filter (where series.sign = 1) as metric_value,
    any_value(contributions.metric_value) filter (where series.sign = -1) as value_from
from contributions
inner join asked using (bit)
inner join series using (series_id)
group by series.metric, asked.subgroup_id, asked.subgroup, asked.attribute, asked.attribute_value, asked.item
having count(*) = case when old_model is null then 1 else 2 end
order by abs(sum(series.sign * contributions.shapley)) desc, asked.attribute asc
