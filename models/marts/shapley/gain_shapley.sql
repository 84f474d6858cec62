-- Shapley values are linear, so a gain's are the difference of the two models'.
select
    pairs.model_from,
    pairs.model_to,
    pairs.metric,
    subgroups.subgroup_id,
    items.attribute,
    items.attribute_value,
    new.shapley - old.shapley as shapley,
    pairs.overall_gain
from {{ ref('int_pairs') }} as pairs
inner join {{ ref('int_shapley') }} as old on pairs.series_from = old.series_id
inner join {{ ref('int_shapley') }} as new
    on pairs.series_to = new.series_id and old.subgroup_index = new.subgroup_index and old.item_id = new.item_id
inner join {{ ref('int_subgroups') }} as subgroups on old.subgroup_index = subgroups.subgroup_index
inner join {{ ref('int_items') }} as items on old.item_id = items.item_id
where pairs.is_same_cover
