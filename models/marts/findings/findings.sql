with findings as (
    select
        *,
        -- A model for which the same gap is confirmed has it too, however much smaller.
        greatest(
            n_models_affected,
            count(*) filter (where is_significant) over (partition by metric, subgroup_id, effect > 0)
        ) as n_sharing
    from {{ ref('int_effects') }}
    where role = 'finding' and baseline_id is null
)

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
        when not is_significant or n_models is null then null
        when n_sharing = n_models then 'all models'
        when n_sharing = 1 then 'only this model'
        else format('{} of {} models', n_sharing, n_models)
    end as hard_for
from findings
order by series_id, rank
