select
    pairs.model_from,
    pairs.model_to,
    pairs.metric,
    items.attribute,
    items.attribute_value,
    new.shapley - old.shapley as shapley
from {{ ref('int_pairs') }} as pairs
inner join {{ ref('int_global_shapley') }} as old on pairs.series_from = old.series_id
inner join {{ ref('int_global_shapley') }} as new on pairs.series_to = new.series_id and old.item_id = new.item_id
inner join {{ ref('int_items') }} as items on old.item_id = items.item_id
where pairs.is_same_cover
