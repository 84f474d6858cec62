{# `staging`, not dbt's default of `main_staging`. When hosted: `main_misheard` and `main_misheard_staging`. #}
{% macro generate_schema_name(custom_schema_name, node) -%}
    {%- set schemas = {'ingest': 'staging', 'staging': 'staging', 'intermediate': 'intermediate', 'marts': none} -%}
    {%- set is_layered = node.resource_type == 'model' and node.fqn[1] in schemas -%}
    {%- set schema = schemas[node.fqn[1]] if is_layered else custom_schema_name -%}
    {%- if hosted_study() -%}
        {{ [target.schema, 'misheard', schema] | select | join('_') }}
    {%- else -%}
        {{ schema or target.schema }}
    {%- endif -%}
{%- endmacro %}

{#
    A guest shares its host's schemas, and dbt stops at two models of one name there, even if ours will do nothing.
    In capitals, the name is another to dbt and the same to DuckDB. `own_relation` undoes it.
#}
{% macro generate_alias_name(custom_alias_name, node) -%}
    {%- set alias = custom_alias_name or node.name -%}
    {{ alias | upper if node.resource_type == 'model' and is_guest() else alias }}
{%- endmacro %}

{% macro own_relation(relation) -%}
    {{ return(relation if relation.is_cte else relation.replace_path(identifier=relation.identifier | lower)) }}
{%- endmacro %}
