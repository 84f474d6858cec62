select * from {{ ref('int_wer_estimates') }}
