{#
    The package runs in one of three ways:
    - as the root project, on a warehouse of its own;
    - hosted: in a project whose var `misheard` holds a study. It reads that project's models, and builds in
      schemas of its own;
    - as a guest of a project without that var. It builds on the raw tables of `misheard ingest`, if there are any.
#}
{% macro hosted_study() -%}
    {#- dbt also takes these keys for the package's own vars. models/staging/_sources.yml repeats this test. -#}
    {{ return(dict(var('misheard', {}).items() | rejectattr(0, 'eq', 'max_subgroups'))) }}
{%- endmacro %}

{% macro is_guest() -%}
    {{ return(project_name != 'misheard' and not hosted_study()) }}
{%- endmacro %}

{# Without a study, the package's models and tests do nothing. #}
{% macro has_study() -%}
    {%- if project_name == 'misheard' or hosted_study() -%}
        {{ return(true) }}
    {%- endif -%}
    {%- set raw_study -%}
        select 1 from duckdb_tables()
        where database_name = current_database() and schema_name = 'raw' and table_name = 'study'
            and contains(sql, 'misheard_version')
    {%- endset -%}
    {{ return(run_query(raw_study).rows | length > 0) }}
{%- endmacro %}

{#
    A `+materialized` at the top of a host's `models:` overrides all of a package's. dbt's own materializations
    cannot build a stored macro, wait for a study, or tell whose relation they replace.
#}
{% macro refuse_a_hosts_materialization() -%}
    {%- if execute and project_name != 'misheard' and not model.config.materialized.startswith('replaced_') -%}
        {%- do exceptions.raise_compiler_error(
            "Misheard's models need their own materializations. In dbt_project.yml, move +materialized from the "
            ~ 'top of `models:` to under `' ~ project_name ~ ':`.'
        ) -%}
    {%- endif -%}
{%- endmacro %}

{# dbt's hook for the SQL of a test. A package's macros reach only that package's nodes. #}
{% macro get_test_sql(main_sql, fail_calc, warn_if, error_if, limit) -%}
    {{ dbt.get_test_sql(main_sql if has_study() else 'select 1 where false', fail_calc, warn_if, error_if, limit) }}
{%- endmacro %}
