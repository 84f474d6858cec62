select
    series.model,
    series.metric,
    watched.subgroup_id,
    watched.subgroup,
    coalesce(effects.n_utterances, 0) as n_utterances,
    effects.metric_value,
    effects.effect as divergence,
    effects.ci_low,
    effects.ci_high,
    effects.p_adjusted,
    coalesce(effects.is_significant, false) as is_significant,
    coalesce(effects.n_speakers, 0) as n_speakers,
    effects.reason,
    effects.further_speakers,
    watched.own_tolerance
from {{ ref('int_watched') }} as watched
cross join {{ ref('int_series') }} as series
left join {{ ref('int_effects') }} as effects
    on watched.watch_id = effects.watch_id and series.series_id = effects.series_id and effects.baseline_id is null
order by series.series_id, watched.watch_id
