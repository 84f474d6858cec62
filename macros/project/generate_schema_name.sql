{# `staging`, not dbt's default of `main_staging`. When hosted: `main_misheard` and `main_misheard_staging`. #}
{% macro generate_schema_name(custom_schema_name, node) -%}
    {%- set layer = node.fqn[1] if node.resource_type == 'model' else none -%}
    {%- if project_name != 'misheard' and layer in ('ingest', 'staging', 'intermediate', 'marts') -%}
        {%- set custom_schema_name = {'ingest': 'staging', 'marts': none}.get(layer, layer) -%}
        {%- do keep_materialization(node) -%}
    {%- endif -%}
    {%- if hosted_study() -%}
        {{ [target.schema, 'misheard', custom_schema_name] | select | join('_') }}
    {%- else -%}
        {{ custom_schema_name or target.schema }}
    {%- endif -%}
{%- endmacro %}

{# dbt takes a guest's `items` and its host's for one relation, and stops, unless their databases differ. #}
{% macro generate_database_name(custom_database_name, node) -%}
    {{ return(none if is_guest() else target.database) }}
{%- endmacro %}

{#
    A `+materialized` at the top of a host's `models:` overrides even a package's in-file config. dbt's own
    materializations cannot build a stored macro, wait for a study, or tell whose relation they replace.
#}
{% macro keep_materialization(node) -%}
    {%- set given = node.config.materialized -%}
    {%- if node.fqn[1:3] == ['marts', 'functions'] -%}
        {%- do node.config.update({'materialized': 'replaced_function'}) -%}
    {%- elif given not in ('replaced_view', 'replaced_table') and "'ephemeral'" not in node.raw_code -%}
        {%- set is_view = node.fqn[1] in ('staging', 'marts') and 'replaced_table' not in node.raw_code -%}
        {%- do node.config.update({'materialized': 'replaced_view' if is_view else 'replaced_table'}) -%}
    {%- elif "'ephemeral'" in node.raw_code -%}
        {%- do node.config.update({'materialized': 'ephemeral'}) -%}
    {%- endif -%}
{%- endmacro %}
