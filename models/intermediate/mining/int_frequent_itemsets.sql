-- The miner. docs/methods.md explains it.
-- The linter sees the loops as empty, and so misjudges their depth. -- noqa: disable=layout.indent
{%- set layout = key_layout(ref('int_items')) %}
{%- set measures = measure_layout(ref('int_series')) %}
{%- set sums = measures.columns | list %}
{%- set study = rows_of(ref('stg_study'), 'min_count, coalesce(max_length, 0)') | first | default([1, 0]) %}
{%- set min_count, max_length = study %}
{%- do refuse_too_many_subgroups(ref('int_utterance_items'), layout.fields, min_count, max_length) %}
{%- set max_subgroups = var('max_subgroups') %}
{%- set too_many = refuse(too_many_subgroups()) %}

with recursive

keyed as (
    select
        {%- for word in layout.words %}
            cast(0 as bigint)
            {%- for field in layout.fields if field.word == word %}
                {%- set code = '(item_' ~ field.attribute_id ~ ' - ' ~ field.base_id ~ ')' %}
                + cast({{ code }} <= {{ field.n_codes }} as bigint) * {{ code }} * {{ 2 ** field.shift }}
            {%- endfor %} as key_{{ word }},
        {%- endfor %}
        utterance_index
    from {{ ref('int_utterance_items') }}
),

-- One row for each combination of items that occurs.
cells as (
    select
        {%- for word in layout.words %}
            keyed.key_{{ word }},
        {%- endfor %}
        {%- for name, total in measures.columns.items() %}
            {{ total }} as {{ name }}{{ ',' if not loop.last }}
        {%- endfor %}
    from {{ ref('int_scores') }}
    inner join keyed using (utterance_index)
    group by all
),

-- Step s decides one attribute: `field` masks it, and `decided` masks it and those before.
steps as (
    select
        {%- for word in layout.words %}
            {%- set masks = [] %}
            {%- for field in layout.fields %}{% do masks.append(field.mask if field.word == word else 0) %}{% endfor %}
            cast({{ masks }} as bigint[])[step + 1] as field_{{ word }},
            cast(list_sum(cast({{ masks }} as bigint[])[:step + 1]) as bigint) as decided_{{ word }},
        {%- endfor %}
        cast(step as tinyint) as step
    from range({{ layout.fields | length }}) as positions (step)
),

-- One row for each step, each frequent choice of the decided attributes, and each combination of the others.
rolled as (
    -- Anchor: nothing is decided.
    select
        cast(0 as tinyint) as step,
        {{ 'cast(0 as tinyint) as n_items,' if max_length }}
        *
    from cells

    union all

    (
        -- Working it out three times is faster than storing it.
        with undecided as not materialized (
            select
                {%- for word in layout.words %}
                    rolled.key_{{ word }} & steps.field_{{ word }} as code_{{ word }},
                    rolled.key_{{ word }} & steps.decided_{{ word }} as prefix_{{ word }},
                {%- endfor %}
                rolled.*
            from rolled
            inner join steps using (step)
        ),

        frequent_prefixes as (
            select prefix_{{ layout.words | join(', prefix_') }}
            from undecided
            where
                code_{{ layout.words | join(' + code_') }} > 0
                {%- if max_length %}
                    and n_items < {{ max_length }}
                {%- endif %}
            group by prefix_{{ layout.words | join(', prefix_') }}
            having sum(n) >= {{ min_count }}
            qualify if(count(*) over () > {{ max_subgroups }}, {{ too_many }}, true)
        )

        -- Any value: rows that differ only in this attribute merge.
        select
            step + 1 as step,
            {{ 'n_items,' if max_length }}
            {%- for word in layout.words %}
                key_{{ word }} - code_{{ word }} as key_{{ word }},
            {%- endfor %}
            {%- for name in sums %}
                sum({{ name }}) as {{ name }}{{ ',' if not loop.last }}
            {%- endfor %}
        from undecided
        group by all

        union all

        -- This value, where the subgroup so far stays frequent.
        select
            undecided.step + 1 as step,
            {{ 'n_items + 1 as n_items,' if max_length }}
            {%- for word in layout.words %}
                key_{{ word }},
            {%- endfor %}
            {{ sums | join(', ') }}
        from undecided
        semi join frequent_prefixes using (prefix_{{ layout.words | join(', prefix_') }})
    )
),

itemsets as (
    select
        *,
        list_filter(
            cast([
                {%- for field in layout.fields | sort(attribute='attribute_id') %}
                    nullif((key_{{ field.word }} & {{ field.mask }}) >> {{ field.shift }}, 0) + {{ field.base_id }},
                {%- endfor %}
            ] as integer[]),
            lambda item_id: item_id is not null
        ) as item_ids
    from rolled
    where step = {{ layout.fields | length }}
)

select
    -- The empty subgroup is 0, and each subgroup comes after all that it refines.
    cast(row_number() over (order by len(item_ids), key_{{ layout.words | join(', key_') }}) - 1 as integer)
        as subgroup_index,
    item_ids,
    {%- for name, term in [
        ('sizes', 'size'),
        ('numerators', 'numerator'),
        ('denominators', 'denominator'),
        ('numerator_squares', 'numerator * numerator'),
        ('products', 'numerator * denominator'),
        ('denominator_squares', 'denominator * denominator'),
    ] %}
        cast([{{ measures.series | map(attribute=term) | join(', ') }}] as double[]) as {{ name }},
    {%- endfor %}
    cast(n as bigint) as n_utterances
from itemsets
qualify if(subgroup_index >= {{ max_subgroups }}, {{ too_many }}, true)
