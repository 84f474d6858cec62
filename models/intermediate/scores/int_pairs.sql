select
    old.series_id as series_from,
    new.series_id as series_to,
    old.model as model_from,
    new.model as model_to,
    old.metric,
    old.better_sign,
    new.metric_value - old.metric_value as overall_gain
from {{ ref('int_series') }} as old
inner join {{ ref('int_series') }} as new on old.metric_id = new.metric_id and old.model_id != new.model_id
order by series_from, series_to
