{{ config(materialized='ephemeral') }}

with estimates as (
    select * from {{ ref('stg_estimator_estimates') }}
),

models as (
    select * from {{ ref('stg_models') }}
),

utterances as (
    select * from {{ ref('stg_utterances') }}
),

transcripts as (
    select * from {{ ref('stg_transcripts') }}
),

-- To the estimator, a blank reference means that nobody has transcribed the utterance.
scored as (
    select
        models.model,
        utterances.utterance_id,
        md5(coalesce(transcripts.hypothesis, '')) as hypothesis_md5,
        case when utterances.reference is not null then transcripts.reference_words end as reference_words,
        case
            when utterances.reference is not null
                then transcripts.substitutions + transcripts.deletions + transcripts.insertions
        end as word_errors
    from transcripts
    inner join models using (model_id)
    inner join utterances using (utterance_index)
)

select
    estimates.estimator,
    estimates.model,
    estimates.utterance_id,
    estimates.split,
    estimates.estimated_wer,
    estimates.interval_low,
    estimates.interval_high,
    estimates.expected_errors,
    estimates.expected_words,
    {{ ratio('scored.word_errors', 'scored.reference_words') }} as actual_wer,
    case when actual_wer > 1.5 then 1.5 else actual_wer end as capped_actual_wer,
    scored.word_errors,
    scored.reference_words,
    estimates.audio_error,
    estimates.out_of_depth
from estimates
-- Estimates outlive a rebuild, but not the hypothesis that they were made for.
inner join scored using (model, utterance_id, hypothesis_md5)
