select
    series.model,
    series.metric,
    subgroups.subgroup_id,
    subgroups.subgroup,
    subgroups.n_items,
    scores.n_utterances,
    scores.support,
    scores.metric_value,
    scores.numerator,
    scores.denominator,
    scores.divergence,
    -series.better_sign * scores.divergence + 0 as shortfall,
    scores.t_value
from {{ ref('int_subgroup_scores') }} as scores
inner join {{ ref('int_series') }} as series using (series_id)
inner join {{ ref('int_subgroups') }} as subgroups using (subgroup_index)
