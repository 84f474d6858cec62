{{ config(materialized='replaced_view') }}

select
    utterance_index,
    suspicion,
    is_suspect,
    suggestion,
    n_models_agreeing
from {{ ref('int_word_analyses') }}
where utterance_index is not null
