{{ config(materialized='replaced_view') }}

-- Every metric is a ratio of two sums over utterances. This defines their terms, but for those
-- of slots, entities and listed terms, which come with a weight from ingest.
with metrics as (
    select * from {{ ref('stg_metrics') }}
),

utterances as (
    select * from {{ ref('stg_utterances') }}
),

predictions as (
    select * from {{ ref('stg_predictions') }}
),

ready_outcomes as (
    select
        predictions.model_id,
        metrics.metric_id,
        predictions.utterance_index,
        predictions.is_correct as numerator,
        true as denominator
    from {{ ref('stg_predictions') }} as predictions
    inner join metrics on metrics.kind = 'accuracy'
    where predictions.is_correct is not null
),

compared_labels as (
    select
        predictions.model_id,
        metrics.metric_id,
        predictions.utterance_index,
        metrics.kind,
        predictions.predicted_labels is not distinct from utterances.labels as is_correct,
        coalesce(list_position(predictions.ranked_labels, utterances.labels[1]) <= metrics.top_n, false) as is_in_top,
        -- A slot may hold a set of labels, as "book | greet".
        coalesce(metrics.target_label in string_split(utterances.labels[metrics.slot], ' | '), false) as is_class,
        coalesce(
            metrics.target_label in string_split(predictions.predicted_labels[metrics.slot], ' | '), false
        ) as says_class
    from predictions
    inner join utterances using (utterance_index)
    inner join metrics on metrics.kind in ('accuracy', 'top_n_accuracy', 'precision', 'recall', 'false_positive_rate')
    where predictions.is_correct is null
),

label_outcomes as (
    select
        model_id,
        metric_id,
        utterance_index,
        case kind
            when 'accuracy' then is_correct
            when 'top_n_accuracy' then is_in_top
            when 'false_positive_rate' then says_class and not is_class
            else says_class and is_class
        end as numerator,
        case kind
            when 'precision' then says_class
            when 'recall' then is_class
            when 'false_positive_rate' then not is_class
            else true
        end as denominator
    from compared_labels
),

transcripts as (
    select
        *,
        substitutions + deletions + insertions as word_errors
    from {{ ref('stg_transcripts') }}
),

error_counts as (
    select
        transcripts.model_id,
        metrics.metric_id,
        transcripts.utterance_index,
        case metrics.kind
            when 'wer' then transcripts.word_errors
            when 'cer' then transcripts.character_errors
            when 'sentence_error_rate' then sign(transcripts.word_errors)
            when 'substitution_rate' then transcripts.substitutions
            when 'deletion_rate' then transcripts.deletions
            when 'insertion_rate' then transcripts.insertions
        end as numerator,
        case metrics.kind
            when 'cer' then transcripts.reference_characters
            when 'sentence_error_rate' then cast(transcripts.word_errors is not null as integer)
            else transcripts.reference_words
        end as denominator
    from transcripts
    inner join metrics on metrics.kind in (
        'wer', 'cer', 'sentence_error_rate', 'substitution_rate', 'deletion_rate', 'insertion_rate'
    )
),

measurements as (
    select
        model_id,
        metric_id,
        utterance_index,
        measurement as numerator,
        coalesce(weight, cast(measurement is not null as double)) as denominator
    from {{ ref('stg_measurements') }}
),

scores as (
    select * from ready_outcomes
    union all
    select * from label_outcomes
    union all
    select * from error_counts
    union all
    select * from measurements
    union all
    select * from {{ ref('int_estimated_scores') }}
)

select
    model_id,
    metric_id,
    utterance_index,
    cast(coalesce(numerator, 0) as double) as numerator,
    cast(coalesce(denominator, 0) as double) as denominator
from scores
