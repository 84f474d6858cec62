with subgroups as (
    select * from {{ ref('int_subgroups') }}
),

memberships as (
    select
        subgroup_index,
        subgroup_hash,
        unnest(item_ids) as item_id
    from subgroups
)

-- The parent is the subgroup without this item. It is frequent too, so it is always there.
select
    memberships.subgroup_index,
    memberships.item_id,
    parents.subgroup_index as parent_index
from memberships
inner join {{ ref('int_items') }} as items using (item_id)
inner join subgroups as parents on xor(memberships.subgroup_hash, items.item_hash) = parents.subgroup_hash
