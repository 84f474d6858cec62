{{ config(materialized='ephemeral') }}

-- The terms of estimated_wer. Where a random share of the utterances has references, each of those also
-- carries the estimator's mistake on it, scaled up to stand for the others' (prediction-powered inference).
-- Other references stand only for themselves. With a reference for all, the metric is the estimate alone.
-- An estimator that is out of its depth has no terms until references correct it.
with estimates as (
    select * from {{ ref('int_wer_estimates') }}
    where estimator = 'default'
),

-- Not materialized, or every read of the scores would copy the references, even in a study without estimates.
utterances as not materialized (
    select * from {{ ref('stg_utterances') }}
),

mistakes as (
    select
        case
            when (select count(utterances.reference) = count(*) from utterances) then 0
            else 1 / coalesce(study.referenced_share, 1)
        end as weight,
        study.referenced_share is not null as are_corrected
    from {{ ref('stg_study') }} as study
)

select
    models.model_id,
    metrics.metric_id,
    utterances.utterance_index,
    case
        when estimates.out_of_depth is null or mistakes.are_corrected
            then
                estimates.expected_errors
                + coalesce(mistakes.weight * (estimates.word_errors - estimates.expected_errors), 0)
    end as numerator,
    case
        when numerator is not null
            then
                estimates.expected_words
                + coalesce(mistakes.weight * (estimates.reference_words - estimates.expected_words), 0)
    end as denominator
from estimates
inner join {{ ref('stg_metrics') }} as metrics on metrics.kind = 'estimated_wer'
inner join {{ ref('stg_models') }} as models using (model)
inner join utterances using (utterance_id)
cross join mistakes
