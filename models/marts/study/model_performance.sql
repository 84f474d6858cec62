select
    series.model,
    series.metric,
    series.metric_value,
    overall.ci_low as value_low,
    overall.ci_high as value_high,
    series.numerator,
    series.denominator,
    series.n_utterances
from {{ ref('int_series') }} as series
inner join {{ ref('int_statistics') }} as overall using (series_id)
where overall.role = 'overall' and overall.baseline_id is null
order by series.series_id
