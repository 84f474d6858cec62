{# `staging`, not dbt's default of `main_staging`. When hosted: `main_misheard` and `main_misheard_staging`. #}
{% macro generate_schema_name(custom_schema_name, node) -%}
    {%- set schemas = {'ingest': 'staging', 'staging': 'staging', 'intermediate': 'intermediate', 'marts': none} -%}
    {%- set is_layered = node.resource_type == 'model' and node.fqn[1] in schemas -%}
    {%- set schema = schemas[node.fqn[1]] if is_layered else custom_schema_name -%}
    {%- if is_layered %}{% do keep_materialization(node) %}{% endif -%}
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

{#
    dbt gives a Python model its own `table`, and a `+materialized` at the top of a host's `models:` overrides all
    of a package's. Those cannot build a stored macro, wait for a study, or tell whose relation they replace.
#}
{% macro keep_materialization(node) -%}
    {%- if node.fqn[1:3] == ['marts', 'functions'] -%}
        {%- do node.config.update({'materialized': 'replaced_function'}) -%}
    {%- elif "materialized='ephemeral'" in node.raw_code -%}
        {%- do node.config.update({'materialized': 'ephemeral'}) -%}
    {%- elif not node.config.materialized.startswith('replaced_') -%}
        {%- set is_view = 'replaced_view' in node.raw_code or (
            node.fqn[1] in ('staging', 'marts') and node.language == 'sql' and 'replaced_table' not in node.raw_code
        ) -%}
        {%- do node.config.update({'materialized': 'replaced_view' if is_view else 'replaced_table'}) -%}
    {%- endif -%}
{%- endmacro %}
