with profiles as (
    select
        attribute_id,
        count(*) as n_levels,
        cast(coalesce(sum(n_utterances) filter (where category = '(missing)'), 0) as bigint) as n_missing,
        sum(n_utterances) - n_missing as n_present,
        max(n_utterances) filter (where category != '(missing)') as n_commonest,
        bool_and(category = '(missing)' or category is null or try_cast(category as double) is not null) as is_numeric
    from {{ ref('int_attribute_levels') }}
    group by attribute_id
)

select
    attributes.attribute_id,
    attributes.attribute,
    attributes.origin,
    profiles.n_missing,
    profiles.is_numeric,
    case
        when attributes.origin = 'watched' then 'it is only watched'
        when profiles.n_present = 0 then 'it is empty'
        when profiles.n_levels = 1 and attributes.edges is not null then 'its edges put every value in one bin'
        when profiles.n_levels = 1 then 'it has one value'
        when profiles.n_levels > greatest(20, profiles.n_present / 2) and profiles.n_commonest < profiles.n_present / 10
            then format('it is free text or an id, with {:,} different values', profiles.n_levels)
    end as left_out_because
from {{ ref('stg_attributes') }} as attributes
inner join profiles using (attribute_id)
