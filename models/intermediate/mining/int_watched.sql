with labels as (
    select
        watch_id as label_key,
        subgroup as label,
        cast([] as integer[]) as item_ids
    from {{ ref('stg_watch') }}
),

conditions as materialized (
    {{ conditions_of('labels') }}
),

nearest_items as (
    select
        conditions.item,
        arg_max(items.item, jaro_winkler_similarity(items.item, conditions.item)) as nearest
    from conditions
    cross join {{ ref('int_items') }} as items
    where conditions.attribute_id is null
    group by conditions.item
),

named as (
    select
        label_key as watch_id,
        count(*) as n_conditions,
        any_value(item) filter (where attribute_id is null) as unknown_item,
        {{ named_by_conditions() }}
    from conditions
    group by label_key
),

members as (
    select
        conditions.label_key as watch_id,
        wide.utterance_index,
        count(*) as n_conditions
    from conditions
    inner join {{ ref('stg_utterance_attributes') }} as wide on {{ meets(ref('stg_attributes')) }}
    group by all
),

member_lists as (
    select
        watch_id,
        list(members.utterance_index order by members.utterance_index) as utterance_indexes
    from members
    semi join named using (watch_id, n_conditions)
    group by watch_id
)

select
    watch.watch_id,
    named.subgroup_id,
    if(
        named.unknown_item is null,
        named.subgroup,
        error(concat(
            'Misheard: watch: no utterance has ''', named.unknown_item, '''. ',
            coalesce('Did you mean ''' || nearest_items.nearest || '''?', 'Correct it, or remove it.')
        ))
    ) as subgroup,
    watch.tolerance as own_tolerance,
    coalesce(member_lists.utterance_indexes, []) as utterance_indexes
from {{ ref('stg_watch') }} as watch
inner join named using (watch_id)
left join member_lists using (watch_id)
left join nearest_items on named.unknown_item = nearest_items.item
-- Two spellings of one group are one promise, at the stricter tolerance.
qualify row_number() over (partition by named.subgroup_id order by watch.tolerance, watch.watch_id) = 1
order by watch.watch_id
