{# Aggregates that name a group, over rows with attribute_id, attribute, attribute_value and item. #}
{% macro named_by_conditions() -%}
    {{ subgroup_id('bit_xor(' ~ item_hash('attribute', 'attribute_value') ~ ')') }} as subgroup_id,
    string_agg(item, ', ' order by attribute_id asc, attribute_value desc) as subgroup
{%- endmacro %}
