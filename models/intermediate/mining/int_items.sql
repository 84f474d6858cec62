with levels as (
    select
        levels.*,
        attributes.attribute,
        attributes.origin,
        row_number() over by_value as bin,
        count(levels.upper_edge) over (partition by levels.attribute_id) as n_bins,
        lag(levels.upper_edge, 1, levels.least_value) over by_value as previous_edge
    from {{ ref('int_attribute_levels') }} as levels
    inner join {{ ref('int_attributes') }} as attributes using (attribute_id)
    where attributes.left_out_because is null
    window by_value as (partition by levels.attribute_id order by levels.upper_edge nulls last)
),

-- Bins are named by their place among those that hold something, so a name is never a lie.
named as (
    select
        attribute_id,
        attribute,
        coalesce(category, case n_bins
            when 1 then 'present'
            when 2 then ['low', 'high'][bin]
            when 3 then ['low', 'medium', 'high'][bin]
            when 4 then ['low', 'medium-low', 'medium-high', 'high'][bin]
            when 5 then ['very low', 'low', 'medium', 'high', 'very high'][bin]
            else format('bin {} of {}', bin, n_bins)
        end) as attribute_value,
        if(category is null, previous_edge, null) as lower_edge,
        upper_edge,
        least_value,
        greatest_value,
        n_utterances,
        -- Such as numbers=no, where that is the rule.
        origin = 'derived' and category is not distinct from 'no'
        and 2 * n_utterances > sum(n_utterances) over (partition by attribute_id) as is_absence
    from levels
)

select
    -- Commonest first within an attribute: the miner's codes rely on it.
    cast(
        row_number() over (order by named.attribute_id asc, named.n_utterances desc, named.attribute_value asc)
        as integer
    ) as item_id,
    named.*,
    named.attribute || '=' || named.attribute_value as item,
    {{ item_hash('named.attribute', 'named.attribute_value') }} as item_hash,
    named.n_utterances >= study.min_count as is_frequent
from named
cross join {{ ref('stg_study') }} as study
order by item_id
