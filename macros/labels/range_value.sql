{# What follows a numeric attribute's name in a label: ">29.8", "<=2". #}
{% macro range_value(operator, edge) -%}
    {{ operator }} || regexp_replace(cast({{ edge }} as varchar), '\.0$', '')
{%- endmacro %}
