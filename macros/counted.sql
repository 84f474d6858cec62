{# "1 speaker", "1,200 speakers". #}
{% macro counted(n, noun) -%}
    format('{:,} {{ noun }}{}', {{ n }}, case when {{ n }} = 1 then '' else 's' end)
{%- endmacro %}
