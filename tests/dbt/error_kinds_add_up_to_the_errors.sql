with counted as (
    select
        model,
        word_errors as n_errors
    from {{ ref('utterance_transcripts') }}
    union all
    select
        model,
        -n_errors as n_errors
    from {{ ref('error_kinds') }}
)

select model
from counted
group by model
having sum(n_errors) != 0
