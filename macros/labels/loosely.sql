{# Text without the case and spacing that people type differently. #}
{% macro loosely(text) -%}
    lower(regexp_replace({{ text }}, '\s', '', 'g'))
{%- endmacro %}
