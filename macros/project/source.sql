{# As for `ref`: no database name. When hosted, a model writes the sources, and so must come first. #}
{% macro source(source_name, table_name) -%}
    {%- do refuse_a_hosts_materialization() -%}
    {%- if hosted_study() %}{% do ref('raw_tables') %}{% endif -%}
    {{ return(builtins.source(source_name, table_name).include(database=false)) }}
{%- endmacro %}
