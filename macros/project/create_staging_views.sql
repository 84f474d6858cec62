{#
    dbt spends longer on a model than DuckDB spends on all the staging views together. So `misheard run` leaves
    them out of its selection, and this hook creates them from the same SQL, in one statement.
#}
{% macro create_staging_views() -%}
    {%- if execute and var('is_side_copy', false) -%}
        create schema if not exists staging;
        {%- for node in graph.nodes.values() if node.resource_type == 'model' and node.fqn[1] == 'staging' -%}
            {%- set relation = api.Relation.create(node.database, node.schema, node.alias, type='view') -%}
            {{ replacement('view', relation, node, render(node.raw_code)) }}
            {%- do adapter.cache_added(relation) -%}
        {%- endfor -%}
    {%- endif -%}
{%- endmacro %}
