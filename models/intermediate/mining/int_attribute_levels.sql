-- A level is a category, a bin that holds something, or the utterances with no value.
{%- set wide = ref('stg_utterance_attributes') %}
{%- set attributes = rows_of(
    ref('stg_attributes'), 'attribute_id, coalesce(n_bins, 0), coalesce(len(edges), 0)', 'order by all'
) %}

select
    cast(null as integer) as attribute_id,
    cast(null as varchar) as category,
    cast(null as double) as least_value,
    cast(null as double) as greatest_value,
    cast(null as double) as upper_edge,
    cast(null as bigint) as n_utterances
where false

{%- for id, n_bins, n_given_edges in attributes %}
    {%- set column = 'attribute_' ~ id %}

    union all

    {% if n_bins or n_given_edges -%}
        select
            {{ id }} as attribute_id,
            if(bin is null, '(missing)', null) as category,
            min(measure) as least_value,
            max(measure) as greatest_value,
            -- The top bin ends at the largest value.
            if(any_value(edges[bin]) < any_value(highest), any_value(edges[bin]), max(measure)) as upper_edge,
            count(*) as n_utterances
        from (
            select
                wide.{{ column }} as measure,
                cuts.edges,
                cuts.highest,
                -- A value on an edge goes to the lower bin.
                1
                {%- for edge in range(1, (n_given_edges or n_bins - 1) + 1) %}
                    + cast(wide.{{ column }} > cuts.edges[{{ edge }}] as integer)
                {%- endfor %}
                {%- if n_bins %}
                    -- Where most values equal the largest, every quantile does: they get a bin of their own.
                    + cast(wide.{{ column }} = cuts.highest and cuts.edges[1] = cuts.highest as integer)
                {%- endif %} as bin
            from {{ wide }} as wide
            cross join (
                select
                    {% if n_bins -%}
                        quantile_cont({{ column }}, [
                            {%- for edge in range(1, n_bins) %}{{ edge }} / {{ n_bins }},{% endfor -%}
                        ])
                    {%- else -%}
                        (select edges from {{ ref('stg_attributes') }} where attribute_id = {{ id }})
                    {%- endif %} as edges,
                    max({{ column }}) as highest
                from {{ wide }}
            ) as cuts
        ) as binned
        group by bin
    {%- else -%}
        select
            {{ id }} as attribute_id,
            coalesce({{ column }}, '(missing)') as category,
            null as least_value,
            null as greatest_value,
            null as upper_edge,
            count(*) as n_utterances
        from {{ wide }}
        group by category
    {%- endif %}
{%- endfor %}
