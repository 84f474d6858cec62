{#
    The rows of `select <query> from <relation>`, for models whose columns depend on the study.
    Select only numbers: a user's text must never pass through Jinja.
    No rows while parsing, or before the relation is built, so that `dbt compile` always works.
    `misheard run` builds every input first, some of them without dbt's knowledge.
#}
{% macro rows_of(relation, columns, clauses='') -%}
    {%- if not execute or not (var('is_side_copy', false) or load_relation(relation)) or not has_study() -%}
        {{ return([]) }}
    {%- endif -%}
    {{ return(run_query('select ' ~ columns ~ ' from ' ~ relation ~ ' ' ~ clauses).rows) }}
{%- endmacro %}
