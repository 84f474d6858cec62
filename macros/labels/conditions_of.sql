{#
    Reads labels such as "accent=england, total_duration>29.8". `labels` has label_key, label and item_ids, which
    are items to add to the label's. One row for each label and condition: a category, or a range of values that
    are `above` one edge and `at_most` another. A part that names nothing has only its `item`, as it was typed.
#}
{% macro conditions_of(labels) -%}
    with split_labels as (
        select
            label_key,
            label,
            string_split(label, ',') as parts
        from {{ labels }}
        where trim(label) not in ('', '(all)')
    ),

    -- A value may hold commas, so each run of parts is a candidate.
    runs as (
        select
            label_key,
            first_part,
            last_part,
            trim(array_to_string(parts[first_part:last_part], ',')) as typed
        from split_labels,
            unnest(range(1, len(parts) + 1)) as firsts (first_part),
            unnest(range(first_part, least(first_part + 50, len(parts)) + 1)) as lasts (last_part)
    ),

    known_items as (
        select
            item_id,
            attribute_id,
            attribute,
            attribute_value,
            item,
            case when upper_edge is null then attribute_value end as category,
            lag(upper_edge, 1, '-inf') over by_value as above,
            case when lead(upper_edge) over by_value is null then 'inf' else upper_edge end as at_most
        from {{ ref('int_items') }}
        window by_value as (partition by attribute_id order by upper_edge nulls last)
        union all by name
        select
            attribute_id,
            attribute,
            category as attribute_value,
            attribute || '=' || category as item,
            category
        from {{ ref('int_attribute_levels') }}
        inner join {{ ref('int_attributes') }} using (attribute_id)
        where
            left_out_because is not null
            and exists (select 1 from split_labels where contains({{ loosely('label') }}, {{ loosely('attribute') }}))
    ),

    comparisons as (
        select
            runs.*,
            regexp_extract(
                replace(replace(typed, '≥', '>='), '≤', '<='), '^(.*?)([<>]=?)([^<>=]+)$', ['name', 'operator', 'edge']
            ) as said,
            said['operator'] as operator,
            try_cast(said['edge'] as double) as edge,
            {{ range_value('operator', 'edge') }} as attribute_value
        from runs
    ),

    matches as (
        select * from runs
        inner join known_items on {{ loosely('runs.typed') }} = {{ loosely('known_items.item') }}
        union all by name
        select
            comparisons.* exclude (said, operator, edge),
            attribute_id,
            attribute,
            attribute || attribute_value as item,
            case operator when '>' then edge when '>=' then nextafter(edge, '-inf') else '-inf' end as above,
            case operator when '<=' then edge when '<' then nextafter(edge, '-inf') else 'inf' end as at_most
        from comparisons
        inner join {{ ref('int_attributes') }} on {{ loosely("said['name']") }} = {{ loosely('attribute') }}
        where isfinite(edge) and is_numeric
    ),

    longest_matches as (
        select * from matches
        where not exists (
            select 1 from matches as longer
            where
                longer.label_key = matches.label_key
                and longer.first_part <= matches.first_part and longer.last_part >= matches.last_part
                and longer.last_part - longer.first_part > matches.last_part - matches.first_part
        )
        qualify row_number() over (partition by label_key, first_part order by typed = item desc, item asc) = 1
    )

    select distinct * exclude (first_part, last_part, typed, item_id) from longest_matches
    union all by name
    select label_key, known_items.* exclude (item_id)
    from {{ labels }}
    inner join known_items on list_contains(item_ids, item_id)
    union all by name
    select label_key, typed as item
    from runs
    where first_part = last_part and typed != '' and not exists (
        select 1 from longest_matches as found
        where found.label_key = runs.label_key and runs.first_part between found.first_part and found.last_part
    )
{%- endmacro %}
