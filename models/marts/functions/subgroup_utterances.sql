{{ config(parameters=['of_subgroup']) }}

with conditions as materialized (
    select * from {{ ref('subgroup_conditions') }}(of_subgroup)
    left join {{ ref('stg_attributes') }} using (attribute)
),

outsiders as (
    select wide.utterance_index
    from conditions
    inner join {{ ref('stg_utterance_attributes') }} as wide on not {{ meets(ref('stg_attributes')) }}
),

members as (
    select utterance_id
    from {{ ref('stg_utterances') }}
    anti join outsiders using (utterance_index)
)

select utterances.*
from {{ ref('utterances') }} as utterances
semi join members using (utterance_id)
