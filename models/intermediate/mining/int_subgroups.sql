with lookup as (
    select
        list(item order by item_id) as labels,
        list(item_hash order by item_id) as item_hashes
    from {{ ref('int_items') }}
),

hashed as (
    select
        itemsets.subgroup_index,
        itemsets.item_ids,
        itemsets.n_utterances,
        coalesce(list_bit_xor(list_select(lookup.item_hashes, itemsets.item_ids)), 0) as subgroup_hash,
        array_to_string(list_select(lookup.labels, itemsets.item_ids), ', ') as label
    from {{ ref('int_frequent_itemsets') }} as itemsets
    cross join lookup
)

select
    subgroup_index,
    item_ids,
    subgroup_hash,
    {{ subgroup_id('subgroup_hash') }} as subgroup_id,
    if(subgroup_index = 0, '(all)', label) as subgroup,
    cast(len(item_ids) as integer) as n_items,
    n_utterances,
    n_utterances / (select max(whole.n_utterances) from {{ ref('int_frequent_itemsets') }} as whole) as support
from hashed
