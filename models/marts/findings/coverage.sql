select
    model,
    metric,
    attribute,
    attribute_value,
    subgroup,
    n_utterances,
    support,
    is_frequent,
    metric_value,
    effect as divergence,
    0 - improvement as shortfall,
    ci_low,
    ci_high,
    p_adjusted,
    is_significant,
    is_lead,
    n_speakers,
    top_speaker_share,
    error_share,
    reason,
    further_speakers,
    potential,
    pooled.shrunk_value
from {{ ref('int_effects') }}
left join (select series_id, item_id, shrunk_value from {{ ref('int_regression') }}) as pooled using (series_id, item_id)
where role = 'item' and baseline_id is null
order by series_id, item_id
