with pairs as (
    select * from {{ ref('int_pairs') }}
),

-- The names are each side's own, so that a filter on them spares the other models' scores.
of_same_cover as (
    select
        old.model as model_from,
        new.model as model_to,
        old.metric,
        pairs.better_sign,
        old.speaker,
        old.n_utterances,
        old.metric_value as value_from,
        new.metric_value as value_to
    from pairs
    inner join {{ ref('speaker_performance') }} as old on pairs.model_from = old.model and pairs.metric = old.metric
    inner join {{ ref('speaker_performance') }} as new
        on pairs.model_to = new.model and pairs.metric = new.metric and old.speaker = new.speaker
    where pairs.is_same_cover
),

scores as (
    select
        series.series_id,
        series.kind,
        terms.*
    from {{ ref('int_scores') }} as terms
    inner join {{ ref('int_series') }} as series using (model_id, metric_id)
    where exists (
        select 1 from pairs
        where not pairs.is_same_cover
    )
),

of_shared_utterances as (
    select
        pairs.model_from,
        pairs.model_to,
        pairs.metric,
        pairs.better_sign,
        utterances.speaker,
        count(*) as n_utterances,
        {{ metric_value('sum(old.numerator)', 'sum(old.denominator)', 'old.kind') }} as value_from,
        {{ metric_value('sum(new.numerator)', 'sum(new.denominator)', 'old.kind') }} as value_to
    from pairs
    inner join scores as old on pairs.series_from = old.series_id
    inner join scores as new on pairs.series_to = new.series_id and old.utterance_index = new.utterance_index
    inner join {{ ref('stg_utterances') }} as utterances on old.utterance_index = utterances.utterance_index
    where not pairs.is_same_cover and utterances.speaker is not null
    group by pairs.model_from, pairs.model_to, pairs.metric, pairs.better_sign, utterances.speaker, old.kind
),

speakers as (
    select * from of_same_cover
    union all
    select * from of_shared_utterances
)

select
    model_from,
    model_to,
    metric,
    speaker,
    n_utterances,
    value_from,
    value_to,
    value_to - value_from as gain,
    better_sign * (value_to - value_from) + 0 as improvement
from speakers
