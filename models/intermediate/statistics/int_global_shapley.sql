with lattice as (
    select
        list(memberships.subgroup_index) as subgroup_indexes,
        list(memberships.parent_index) as parent_indexes,
        list(memberships.item_id) as item_ids,
        list(items.attribute_id) as attribute_ids
    from {{ ref('int_subgroup_items') }} as memberships
    inner join {{ ref('int_items') }} as items using (item_id)
),

games as (
    select
        series_id,
        list(subgroup_index) as value_indexes,
        list(divergence) as divergences
    from {{ ref('int_subgroup_scores') }}
    group by series_id
)

select
    games.series_id,
    unnest( -- noqa: AL03
        global_shapley(
            lattice.subgroup_indexes,
            lattice.parent_indexes,
            lattice.item_ids,
            lattice.attribute_ids,
            games.value_indexes,
            games.divergences
        ),
        recursive := true
    )
from games
cross join lattice
where lattice.item_ids is not null
