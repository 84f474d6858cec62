with effects as (
    select
        effects.*,
        pooled.shrunk_value
    from {{ ref('int_effects') }} as effects
    left join {{ ref('int_regression') }} as pooled using (series_id, item_id)
)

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
    shrunk_value
from effects
where role = 'item' and baseline_id is null
order by series_id, item_id
