select
    model_from,
    model as model_to,
    metric,
    baseline_value as value_from,
    metric_value as value_to,
    effect as gain,
    improvement,
    ci_low,
    ci_high,
    n_utterances,
    n_speakers,
    n_fixed,
    n_broken,
    n_better,
    n_worse
from {{ ref('int_effects') }}
where role = 'overall' and baseline_id is not null
order by baseline_id, series_id
