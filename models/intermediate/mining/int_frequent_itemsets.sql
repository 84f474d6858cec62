-- The miner. docs/methods.md explains it.
{#- The first attributes are the cheapest to count: any with very many values, and then those with fewest. #}
{%- set attributes = rows_of(
    ref('int_items'),
    'attribute_id, min(item_id), count(*) as n_items',
    'where is_frequent group by attribute_id order by if(n_items > 16, -n_items, n_items), attribute_id'
) %}
{%- set attribute_ids = attributes | map('first') | list %}
{%- set item_counts = attributes | map('last') | list %}
{%- set width = '{:b}'.format(item_counts | max | default(1)) | length %}
{%- set study = rows_of(ref('stg_study'), 'min_count, coalesce(max_length, 0)') | first | default([1, 0]) %}
{%- set min_count, max_length = study %}
{%- do refuse_too_many_subgroups(
    ref('stg_utterances'), ref('int_utterance_items'), attribute_ids, min_count, max_length
) %}

with recursive

-- The frequent items, at positions from 1 in the order of the search.
items as materialized (
    select
        item_id,
        n_utterances,
        list_position(cast({{ attribute_ids }} as integer[]), attribute_id) as attribute_rank,
        cast(row_number() over (order by attribute_rank, item_id) as integer) as item_position
    from {{ ref('int_items') }}
    where is_frequent
),

lookup as (
    select list(item_id order by item_position) as item_ids from items
),

-- One row, with all that counting needs. An utterance's items travel as fields of a few integers, from
-- the highest bits down, because long lists are costly. The code after an attribute's last is any rare item.
indexed as materialized (
    select
        item_index(
            [
                {%- for fields in attributes | batch(63 // width) %}
                    list(
                        0
                        {%- for id, first_id, n_items in fields %}
                            + least(item_{{ id }} - {{ first_id }}, {{ n_items }})
                            * cast({{ 2 ** (63 - width * loop.index) }} as bigint)
                        {%- endfor %}
                    ),
                {%- endfor %}
            ],
            {{ item_counts }},
            {{ width }}
        ) as item_index
    from {{ ref('int_utterance_items') }}
    having {{ attributes | length }} > 0
),

-- One row for each frequent subgroup. Each step finds those that are one item longer.
-- A subgroup's parent lacks its last item, and its suffix lacks its first.
itemsets as (
    -- Anchor: the single items.
    select
        item_position as subgroup_index,
        0 as parent_index,
        0 as suffix_index,
        [item_position] as item_positions,
        item_position,
        attribute_rank,
        n_utterances
    from items

    union all

    (
        with level as (
            select
                max(subgroup_index) as last_index,
                list(subgroup_index) as subgroup_indexes,
                list(item_positions) as item_positions
            from itemsets
        ),

        -- A subgroup is frequent only if its subsets are, so each takes only its siblings' last items.
        -- Materialized, or DuckDB would join the siblings to the suffixes first.
        extensions as materialized (
            select
                itemsets.subgroup_index,
                itemsets.suffix_index,
                siblings.item_position
            from itemsets
            inner join itemsets as siblings
                on itemsets.parent_index = siblings.parent_index and itemsets.attribute_rank < siblings.attribute_rank
            {%- if max_length %}
                where len(itemsets.item_positions) < {{ max_length }}
            {%- endif %}
        ),

        -- And of those, only what its suffix took too.
        candidates as (
            select
                list(extensions.subgroup_index) as parent_indexes,
                list(itemsets.subgroup_index) as suffix_indexes,
                list(extensions.item_position) as added
            from extensions
            inner join itemsets
                on extensions.suffix_index = itemsets.parent_index and extensions.item_position = itemsets.item_position
        ),

        counted as (
            select
                level.last_index,
                unnest(candidates.parent_indexes) as parent_index,
                unnest(candidates.suffix_indexes) as suffix_index,
                unnest(candidates.added) as item_position,
                unnest(candidate_sizes(
                    indexed.item_index,
                    level.item_positions,
                    level.subgroup_indexes,
                    candidates.parent_indexes,
                    candidates.added
                )) as n_utterances
            from candidates
            cross join level
            cross join indexed
        )

        select
            cast(
                counted.last_index + row_number() over (order by counted.item_position, counted.parent_index)
                as integer
            ) as new_index,
            counted.parent_index,
            counted.suffix_index,
            list_append(itemsets.item_positions, counted.item_position) as item_positions,
            counted.item_position,
            items.attribute_rank,
            counted.n_utterances
        from counted
        inner join itemsets on counted.parent_index = itemsets.subgroup_index
        inner join items on counted.item_position = items.item_position
        where counted.n_utterances >= {{ min_count }}
        qualify if(new_index >= {{ var('max_subgroups') }}, {{ refuse(too_many_subgroups()) }}, true)
    )
)

-- The empty subgroup is 0, and each subgroup comes after all that it refines.
select
    0 as subgroup_index,
    cast([] as integer[]) as item_ids,
    count(*) as n_utterances
from {{ ref('stg_utterances') }}
union all
select
    itemsets.subgroup_index,
    list_sort(list_select(lookup.item_ids, itemsets.item_positions)) as item_ids,
    itemsets.n_utterances
from itemsets
cross join lookup
