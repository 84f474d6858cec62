{{ config(parameters=['of_subgroup']) }}

with conditions as materialized (
    select
        asked.*,
        attributes.attribute_id
    from {{ ref('subgroup_conditions') }}(of_subgroup) as asked
    left join {{ ref('stg_attributes') }} as attributes using (attribute)
),

outsiders as (
    select wide.utterance_index
    from conditions
    inner join {{ ref('stg_utterance_attributes') }} as wide on not {{ meets(ref('stg_attributes')) }}
),

members as (
    select everyone.utterance_id
    from {{ ref('stg_utterances') }} as everyone
    anti join outsiders using (utterance_index)
)

select utterances.*
from {{ ref('utterances') }} as utterances
semi join members using (utterance_id)
