select
    series.model,
    series.metric,
    utterances.speaker,
    count(*) as n_utterances,
    sum(scores.numerator) as numerator,
    sum(scores.denominator) as denominator,
    {{ metric_value('sum(scores.numerator)', 'sum(scores.denominator)', 'series.kind') }} as metric_value
from {{ ref('int_scores') }} as scores
inner join {{ ref('int_series') }} as series using (model_id, metric_id)
inner join {{ ref('stg_utterances') }} as utterances using (utterance_index)
where utterances.speaker is not null
group by series.model, series.metric, series.kind, utterances.speaker
