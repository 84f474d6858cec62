with weakest_items as (
    select
        series_id,
        subgroup_index,
        min(abs(divergence - parent_divergence)) as smallest_item_effect
    from {{ ref('int_item_effects') }}
    group by series_id, subgroup_index
)

select
    series.model,
    series.metric,
    subgroups.subgroup_id,
    subgroups.subgroup,
    scores.support,
    scores.metric_value,
    scores.divergence,
    weakest_items.smallest_item_effect
from {{ ref('int_subgroup_scores') }} as scores
inner join {{ ref('int_series') }} as series using (series_id)
inner join {{ ref('int_subgroups') }} as subgroups using (subgroup_index)
left join weakest_items using (series_id, subgroup_index)
where
    scores.subgroup_index = 0
    or weakest_items.smallest_item_effect
    > (select study.redundancy_threshold from {{ ref('stg_study') }} as study)
