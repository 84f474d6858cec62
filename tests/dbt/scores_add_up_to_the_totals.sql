-- Each model has each metric, and its utterances and its speakers add up to the same totals.
with expected as (
    select
        models.model,
        metrics.metric,
        metrics.is_estimate
    from {{ ref('models') }} as models
    cross join {{ ref('metrics') }} as metrics
),

by_utterance as (
    select
        model,
        metric,
        count(*) as n_utterances,
        sum(numerator) as numerator,
        sum(denominator) as denominator,
        1e-9 * sum(abs(numerator) + abs(denominator)) as rounding
    from {{ ref('utterance_scores') }}
    group by model, metric
),

by_speaker as (
    select
        model,
        metric,
        sum(n_utterances) as n_utterances,
        sum(numerator) as numerator
    from {{ ref('speaker_performance') }}
    group by model, metric
),

named as (
    select
        scores.model,
        scores.metric,
        count(utterances.speaker) as n_utterances
    from {{ ref('utterance_scores') }} as scores
    inner join {{ ref('utterances') }} as utterances using (utterance_id)
    group by scores.model, scores.metric
)

select
    model,
    metric
from expected
full join {{ ref('model_performance') }} as totals using (model, metric)
full join by_utterance using (model, metric)
full join by_speaker using (model, metric)
full join named using (model, metric)
where
    (totals.n_utterances = by_utterance.n_utterances) is not true
    or abs(totals.numerator - by_utterance.numerator) > by_utterance.rounding
    or abs(totals.denominator - by_utterance.denominator) > by_utterance.rounding
    or totals.metric_value is distinct from
    if(expected.is_estimate, greatest(totals.numerator, 0), totals.numerator) / nullif(totals.denominator, 0)
    or coalesce(by_speaker.n_utterances, 0) != named.n_utterances
    or (
        named.n_utterances = totals.n_utterances
        and abs(totals.numerator - by_speaker.numerator) > by_utterance.rounding
    )
