{{ config(parameters=['of_subgroup']) }}

with {{ membership('of_subgroup') }},

utterances as (
    {{ with_membership(ref('stg_utterances')) }}
)

select
    {{ utterance_columns() }}
from utterances
where is_member
