select
    utterance_id,
    reason as left_out_because
from {{ ref('stg_left_out') }}
