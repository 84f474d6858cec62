{% macro subgroup_id(subgroup_hash) -%}
    'sg' || lpad(lower(hex(coalesce({{ subgroup_hash }}, 0))), 16, '0')
{%- endmacro %}
