{{ config(materialized='replaced_view') }}

select
    model_id,
    kind,
    phrase,
    error_kind,
    example,
    written_over,
    n_errors,
    n_times,
    n_speakers,
    example_share,
    expected_times,
    p_adjusted,
    is_significant,
    utterance_indexes,
    utterance_errors
from {{ ref('int_word_analyses') }}
where model_id is not null
