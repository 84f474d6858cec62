with estimates as (
    select * from {{ ref('wer_estimates') }}
),

utterances as (
    select * from {{ ref('stg_utterances') }}
),

untranscribed as (
    select
        utterance_id,
        utterances.speaker,
        utterances.audio_path,
        utterances.audio_start,
        utterances.audio_end,
        avg(estimates.expected_words) as expected_words,
        avg((estimates.interval_high - estimates.interval_low) * estimates.expected_words) as uncertain_errors
    from estimates
    inner join utterances using (utterance_id)
    where estimates.estimator = 'default' and estimates.audio_error is null and utterances.reference is null
    group by all
),

-- Transcribing costs something for each clip and for each word, so a long clip must repay more.
-- A speaker's utterances tell much the same, so each further one is worth less.
valued as (
    select
        *,
        uncertain_errors / sqrt(expected_words) as payoff,
        row_number() over (partition by speaker order by payoff desc, utterance_id asc) as turn,
        payoff / case when speaker is null then 1 else pow(turn, 0.25) end as worth
    from untranscribed
)

select
    row_number() over (order by worth desc, utterance_id asc) as priority,
    row_number() over (order by md5('transcribe ' || utterance_id)) as random_order,
    utterance_id,
    speaker,
    uncertain_errors,
    expected_words,
    audio_path,
    audio_start,
    audio_end
from valued
order by priority
