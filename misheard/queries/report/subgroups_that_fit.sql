-- The subgroups that fit into a report: the findings, single items, the findings' parts, then the extremes.
-- $1: the findings' ids, in order. $2: the models. $3: models × metrics. $4: how many numbers fit.
with found as (
    select
        unnest($1::text[]) as subgroup_id,
        generate_subscripts($1::text[], 1) as place
),

items_to_split as (
    select
        found.place,
        subgroup_items.attribute,
        subgroup_items.attribute_value,
        count(*) over (partition by found.place) as n_wanted
    from found
    inner join subgroup_items using (subgroup_id)
    where found.place <= 30
),

-- A finding's parts differ from it by one item added, dropped or exchanged.
neighbours as (
    select
        subgroups.subgroup_id,
        items_to_split.place
    from subgroup_items
    inner join items_to_split using (attribute, attribute_value)
    inner join subgroups using (subgroup_id)
    group by subgroups.subgroup_id, items_to_split.place, items_to_split.n_wanted, subgroups.n_items
    having count(*) >= greatest(items_to_split.n_wanted, subgroups.n_items) - 1
),

parts as (
    select
        subgroup_id,
        min(place) as place
    from neighbours
    group by subgroup_id
),

measures as (
    select
        subgroup_id,
        metric,
        max(shortfall) as worst,
        max(metric_value) - min(metric_value) as disagreement,
        max(support) as support
    from subgroup_performance
    where list_contains($2, model)
    group by subgroup_id, metric
),

ranks as (
    select
        subgroup_id,
        least(
            row_number() over (partition by metric order by worst desc, subgroup_id asc),
            row_number() over (partition by metric order by disagreement desc, support desc, subgroup_id asc),
            row_number() over (partition by metric order by support desc, subgroup_id asc)
        ) as place
    from measures
),

extremes as (
    select
        subgroup_id,
        min(place) as place
    from ranks
    group by subgroup_id
),

queue as (
    select
        subgroups.*,
        sum((subgroups.n_items + 1) * ($3 + 0.5)) over (
            order by
                subgroups.n_items > 0, found.place, subgroups.n_items > 1, parts.place, extremes.place,
                subgroups.subgroup_id
        ) as numbers_so_far
    from subgroups
    left join found using (subgroup_id)
    left join parts using (subgroup_id)
    left join extremes using (subgroup_id)
)

select subgroup_id
from queue
where n_items = 0 or numbers_so_far <= $4
order by n_items asc, n_utterances desc, subgroup_id asc
