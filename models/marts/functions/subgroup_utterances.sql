{{ config(parameters=['of_subgroup']) }}
{%- set attributes = rows_of(ref('int_items'), 'distinct attribute_id', 'order by all') %}

with subgroup as (
    select * from {{ ref('int_subgroups') }}
    where subgroup_id = {{ chosen_subgroup('of_subgroup') }}
),

members as (
    select wide.utterance_index
    from {{ ref('int_utterance_items') }} as wide
    cross join subgroup
    where
        subgroup.n_items = 0
        {%- for (id, ) in attributes %}
            + cast(list_contains(subgroup.item_ids, wide.item_{{ id }}) as integer)
        {%- endfor %}
),

member_ids as (
    select everyone.utterance_id
    from {{ ref('stg_utterances') }} as everyone
    semi join members using (utterance_index)
)

select utterances.*
from {{ ref('utterances') }} as utterances
semi join member_ids using (utterance_id)
