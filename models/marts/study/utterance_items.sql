{%- set attributes = rows_of(ref('int_items'), 'distinct attribute_id', 'order by all') %}

with memberships as (
    select
        utterance_index,
        unnest(cast([{% for (id, ) in attributes %}item_{{ id }}, {% endfor %}] as integer[])) as item_id
    from {{ ref('int_utterance_items') }}
)

select
    utterances.utterance_id,
    items.attribute,
    items.attribute_value
from memberships
inner join {{ ref('int_items') }} as items using (item_id)
inner join {{ ref('stg_utterances') }} as utterances using (utterance_index)
