select
    model_from,
    model as model_to,
    metric,
    attribute,
    attribute_value,
    subgroup,
    n_utterances,
    support,
    is_frequent,
    baseline_value as value_from,
    metric_value as value_to,
    effect as gain,
    improvement,
    ci_low,
    ci_high,
    p_adjusted,
    is_significant,
    is_lead,
    n_speakers,
    top_speaker_share,
    reason,
    further_speakers
from {{ ref('int_effects') }}
where role = 'item' and baseline_id is not null
order by baseline_id, series_id, item_id
