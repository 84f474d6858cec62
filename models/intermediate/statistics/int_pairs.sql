select
    old.series_id as series_from,
    new.series_id as series_to,
    old.model as model_from,
    new.model as model_to,
    old.metric,
    old.better_sign,
    old.cover_series_id = new.cover_series_id as is_same_cover,
    if(is_same_cover, new.metric_value - old.metric_value, compared.effect) as overall_gain
from {{ ref('int_effects') }} as compared
inner join {{ ref('int_series') }} as old on compared.baseline_id = old.series_id
inner join {{ ref('int_series') }} as new on compared.series_id = new.series_id
where compared.role = 'overall'
order by series_from, series_to
