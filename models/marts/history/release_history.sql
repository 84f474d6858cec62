select
    series.model,
    series.metric,
    series.release_order,
    history.kind,
    history.subgroup_id,
    history.subgroup,
    history.n_utterances,
    history.n_speakers,
    history.metric_value,
    history.divergence,
    history.status,
    history.n_shared,
    history.change,
    history.ci_low,
    history.ci_high,
    history.is_regression,
    best.model as best_model,
    history.change_from_best,
    history.is_below_best
from {{ ref('int_history') }} as history
inner join {{ ref('int_series') }} as series using (series_id)
left join {{ ref('int_series') }} as best on history.best_series_id = best.series_id
order by series.metric_id, history.kind, history.subgroup, series.release_order
