{# Whether a row of stg_utterance_attributes, as `wide`, meets a row of `conditions_of`, as `conditions`. #}
-- The linter sees the loop as empty, and so misjudges the layout. -- noqa: disable=LT02
{% macro meets(attributes) -%}
    coalesce(case conditions.attribute_id
        when 0 then false
        {%- for (id, ) in rows_of(attributes, 'attribute_id', 'order by all') %}
            when {{ id }} then case
                when conditions.category = '(missing)' and wide.attribute_{{ id }} is null then true
                when conditions.category is not null then cast(wide.attribute_{{ id }} as varchar) = conditions.category
                else
                    try_cast(wide.attribute_{{ id }} as double) > conditions.above
                    and try_cast(wide.attribute_{{ id }} as double) <= conditions.at_most
            end
        {%- endfor %}
    end, false)
{%- endmacro %}
