select
    series.model,
    series.metric,
    utterances.utterance_id,
    scores.numerator,
    scores.denominator,
    {{ metric_value('scores.numerator', 'scores.denominator', 'series.kind') }} as metric_value
from {{ ref('int_scores') }} as scores
inner join {{ ref('int_series') }} as series using (model_id, metric_id)
inner join {{ ref('stg_utterances') }} as utterances using (utterance_index)
