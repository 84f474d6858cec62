select
    overall.model_from,
    overall.model as model_to,
    overall.metric,
    watched.subgroup_id,
    watched.subgroup,
    coalesce(effects.n_utterances, 0) as n_utterances,
    effects.baseline_value as value_from,
    effects.metric_value as value_to,
    effects.effect as gain,
    effects.improvement,
    effects.ci_low,
    effects.ci_high,
    effects.p_adjusted,
    coalesce(effects.is_significant, false) as is_significant,
    coalesce(effects.n_speakers, 0) as n_speakers,
    effects.reason,
    effects.further_speakers
from {{ ref('int_watched') }} as watched
inner join {{ ref('int_effects') }} as overall on overall.role = 'overall' and overall.baseline_id is not null
left join {{ ref('int_effects') }} as effects
    on
        watched.watch_id = effects.watch_id
        and overall.series_id = effects.series_id
        and overall.baseline_id = effects.baseline_id
order by overall.baseline_id, overall.series_id, watched.watch_id
