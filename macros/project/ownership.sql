{#
    The end of the comment on every relation that Misheard makes, and the only proof that lets it be replaced.
    A copy or a replacement loses the comment, and a renamed relation no longer matches it.
    misheard/build/ownership.py reads it too.
#}
{% macro ownership_mark(relation) -%}
    Built by Misheard as {{ relation.schema | lower }}.{{ relation.identifier | lower }}.
{%- endmacro %}

{% macro refuse_unless_ours(relation, kind) -%}
    select {{ refuse(
        relation.schema ~ '.' ~ relation.identifier ~ ' is in the way, and was left as it is. If it is yours, '
        ~ 'rename it. If an earlier release made it, ingest the study again.'
    ) }}
    from (
        {%- if kind == 'macro table' %}
            select database_name, schema_name, function_name as name, comment from duckdb_functions()
            where function_type = 'table_macro'
        {%- else %}
            select database_name, schema_name, table_name as name, comment from duckdb_tables()
            union all
            select database_name, schema_name, view_name as name, comment from duckdb_views()
        {%- endif %}
    )
    where
        database_name = current_database()
        and lower(schema_name) = lower('{{ relation.schema }}')
        and lower(name) = lower('{{ relation.identifier }}')
        and ends_with(comment, '{{ ownership_mark(relation) }}') is not true
{%- endmacro %}
