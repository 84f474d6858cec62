select
    pairs.model_from,
    pairs.model_to,
    pairs.metric,
    subgroups.subgroup_id,
    subgroups.subgroup,
    subgroups.n_items,
    new.n_utterances,
    new.support,
    old.metric_value as value_from,
    new.metric_value as value_to,
    new.metric_value - old.metric_value as gain,
    -- Adding 0 turns -0.0 into 0.0.
    pairs.better_sign * (new.metric_value - old.metric_value) + 0 as improvement
from {{ ref('int_pairs') }} as pairs
inner join {{ ref('int_subgroup_scores') }} as old on pairs.series_from = old.series_id
inner join {{ ref('int_subgroup_scores') }} as new
    on pairs.series_to = new.series_id and old.subgroup_index = new.subgroup_index
inner join {{ ref('int_subgroups') }} as subgroups on old.subgroup_index = subgroups.subgroup_index
where pairs.is_same_cover
