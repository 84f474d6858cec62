{{ config(materialized='replaced_view') }}

-- A column of item ids for each attribute that was kept. Storing them would cost more than their few reads do.
-- The linter sees the loops as empty, and so misjudges the layout. -- noqa: disable=LT02,LT09
{%- set items = ref('int_items') %}
{%- set attributes = rows_of(items, 'attribute_id, count(upper_edge), count(*)', 'group by all order by all') %}

with bins as (
    select
        {%- for id, n_bins, n_items in attributes if n_bins %}
            list(upper_edge order by upper_edge) filter (where attribute_id = {{ id }}) as edges_{{ id }},
            list(item_id order by upper_edge nulls last) filter (where attribute_id = {{ id }}) as ids_{{ id }},
        {%- endfor %}
        count(*) as n_items
    from {{ items }}
)

select
    wide.utterance_index
    {%- for id, n_bins, n_items in attributes -%}
        ,
        {% if n_bins -%}
            bins.ids_{{ id }}[coalesce(
                1
                {%- for bin in range(1, n_bins + 1) %}
                    + cast(wide.attribute_{{ id }} > bins.edges_{{ id }}[{{ bin }}] as integer)
                {%- endfor %},
                {{ n_items }}
            )]
        {%- else -%}
            categories_{{ id }}.item_id
        {%- endif %} as item_{{ id }}
    {%- endfor %}
from {{ ref('stg_utterance_attributes') }} as wide
cross join bins
{%- for id, n_bins, n_items in attributes if not n_bins %}
    left join {{ items }} as categories_{{ id }}
        on
            categories_{{ id }}.attribute_id = {{ id }}
            and coalesce(wide.attribute_{{ id }}, '(missing)') = categories_{{ id }}.attribute_value
{%- endfor %}
