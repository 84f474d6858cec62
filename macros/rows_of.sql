{#
    The rows of `select <query> from <relation>`, for models whose columns depend on the study.
    Select only numbers: a user's text must never pass through Jinja.
    No rows while parsing, or before the relation is built, so that `dbt compile` always works.
#}
{% macro rows_of(relation, columns, clauses='') -%}
    {%- if not execute or load_relation(relation) is none or not has_study() -%}
        {{ return([]) }}
    {%- endif -%}
    {{ return(run_query('select ' ~ columns ~ ' from ' ~ relation ~ ' ' ~ clauses).rows) }}
{%- endmacro %}
