{{ config(parameters=['of_subgroup']) }}

with by_id as (
    select
        '' as label,
        item_ids
    from {{ ref('int_subgroups') }}
    where subgroup_id = of_subgroup or subgroup = of_subgroup
    qualify
        case
            when count(*) over () > 1 then error('That is the label of several subgroups. Give a subgroup_id.')
            else true
        end
    union all
    select distinct
        ranges as label,
        item_ids
    from {{ ref('int_effects') }}
    where subgroup_id = of_subgroup and role = 'finding' and subgroup_index is null
    union all
    select
        subgroup as label,
        [] as item_ids
    from {{ ref('int_watched') }}
    where subgroup_id = of_subgroup
),

labels as (
    select
        1 as label_key,
        *
    from (
        select * from by_id
        union all
        select
            coalesce(of_subgroup, '?') as label,
            [] as item_ids
        where not exists (select 1 from by_id)
    ) as readings
    order by label, item_ids
    limit 1
),

conditions as (
    {{ conditions_of('labels') }}
),

named as (
    select
        {{ named_by_conditions() }}
    from conditions
)

select
    named.subgroup_id,
    named.subgroup,
    conditions.item,
    conditions.attribute,
    conditions.attribute_value,
    conditions.category,
    conditions.above,
    conditions.at_most
from conditions
cross join named
order by conditions.attribute_id asc, conditions.attribute_value desc
