select
    model,
    metric,
    rank,
    subgroup_id,
    subgroup,
    n_utterances,
    support,
    metric_value,
    effect as divergence,
    ci_low,
    ci_high,
    p_adjusted,
    is_significant,
    n_speakers,
    top_speaker_share,
    error_share,
    reason,
    further_speakers,
    potential,
    covers,
    case
        when not is_significant then null
        when n_models_affected = n_models then 'all models'
        when n_models_affected = 1 then 'only this model'
        else format('{} of {} models', n_models_affected, n_models)
    end as hard_for
from {{ ref('int_effects') }}
where role = 'finding' and baseline_id is null
order by series_id, rank
