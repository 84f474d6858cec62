select
    items.attribute,
    items.attribute_value,
    items.lower_edge,
    items.upper_edge,
    items.n_utterances,
    items.n_utterances / sum(items.n_utterances) over (partition by items.attribute_id) as support,
    items.is_frequent,
    attributes.origin,
    items.least_value,
    items.greatest_value
from {{ ref('int_items') }} as items
inner join {{ ref('int_attributes') }} as attributes using (attribute_id)
order by items.attribute_id, items.upper_edge, items.item_id
