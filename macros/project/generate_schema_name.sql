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

{# dbt takes a guest's `items` and its host's for one relation, and stops, unless their databases differ. #}
{% macro generate_database_name(custom_database_name, node) -%}
    {{ return(none if is_guest() else custom_database_name or target.database) }}
{%- endmacro %}
