{{ config(materialized='replaced_view') }}

select
    own.series_id,
    memberships.subgroup_index,
    memberships.item_id,
    memberships.parent_index,
    own.divergence,
    parent.divergence as parent_divergence
from {{ ref('int_subgroup_items') }} as memberships
inner join {{ ref('int_subgroup_scores') }} as own using (subgroup_index)
inner join {{ ref('int_subgroup_scores') }} as parent
    on own.series_id = parent.series_id and memberships.parent_index = parent.subgroup_index
