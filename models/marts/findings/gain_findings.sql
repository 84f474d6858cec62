select
    model_from,
    model as model_to,
    metric,
    rank,
    subgroup_id,
    subgroup,
    n_utterances,
    support,
    baseline_value as value_from,
    metric_value as value_to,
    effect as gain,
    improvement,
    ci_low,
    ci_high,
    p_adjusted,
    is_significant,
    n_speakers,
    top_speaker_share,
    error_share,
    reason,
    further_speakers,
    covers
from {{ ref('int_effects') }}
where role = 'finding' and baseline_id is not null
order by baseline_id, series_id, rank
