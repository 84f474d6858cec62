{# A subgroup's hash is the XOR of its items': the same in every rebuild, and one XOR away from each parent's. #}
{% macro item_hash(attribute, attribute_value) -%}
    md5_number_lower(to_json([{{ attribute }}, {{ attribute_value }}]))
{%- endmacro %}
