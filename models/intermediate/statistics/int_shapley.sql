with lattice as (
    select
        list(subgroup_index) as subgroup_indexes,
        list(parent_index) as parent_indexes,
        list(item_id) as item_ids
    from {{ ref('int_subgroup_items') }}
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
    unnest(lattice.subgroup_indexes) as subgroup_index,
    unnest(lattice.item_ids) as item_id,
    unnest(
        local_shapley(lattice.subgroup_indexes, lattice.parent_indexes, games.value_indexes, games.divergences)
    ) as shapley
from games
cross join lattice
where lattice.item_ids is not null
