{#
    Misheard's materializations. DuckDB can replace a relation and comment on it in one transaction, where dbt's
    own way builds, renames and drops, at three times the cost of a small model.
#}
{% materialization replaced_view, adapter='duckdb' %}
    {{ return(create_or_replace('view')) }}
{% endmaterialization %}

{% materialization replaced_function, adapter='duckdb' %}
    {{ return(create_or_replace('macro table')) }}
{% endmaterialization %}

{% materialization replaced_table, adapter='duckdb', supported_languages=['sql', 'python'] %}
    {%- if model.language == 'python' and has_study() -%}
        {%- set relation = own_relation(this) -%}
        {%- set script = replacement('table', relation, model, 'from model_result') -%}
        {#- dbt runs Python only from the materialization itself. -#}
        {% call statement('main', language='python', auto_begin=false) -%}
{{ compiled_code }}

def materialize(result, connection):
    connection.register("model_result", result)
    connection.execute({{ script | tojson }})
    connection.unregister("model_result")
        {%- endcall %}
        {{ run_hooks(post_hooks) }}
        {% if post_hooks | selectattr('transaction') | list %}{{ adapter.commit() }}{% endif %}
        {{ return({'relations': [relation.incorporate(type='table')]}) }}
    {%- endif -%}
    {{ return(create_or_replace('table')) }}
{% endmaterialization %}

{% macro create_or_replace(kind) %}
    {%- if not has_study() -%}
        {% call noop_statement('main', message='no study') %}{% endcall %}
        {{ return({'relations': []}) }}
    {%- endif -%}
    {%- set relation = own_relation(this) -%}
    {%- if pre_hooks %}{{ run_hooks(pre_hooks, inside_transaction=false) }}{{ run_hooks(pre_hooks) }}{% endif %}
    {% call statement('main') -%}
        {{ replacement(kind, relation, model, sql) }}
    {%- endcall %}
    {%- if post_hooks %}{{ run_hooks(post_hooks) }}{% endif %}
    {{ adapter.commit() }}
    {%- if post_hooks %}{{ run_hooks(post_hooks, inside_transaction=false) }}{% endif %}
    {{ return({'relations': [relation.incorporate(type='table' if kind == 'table' else 'view')]}) }}
{% endmacro %}

{# A mart's descriptions become comments in the file, where any SQL client can read them. #}
{% macro replacement(kind, relation, node, query) %}
    {#- `misheard run` has already cleared or refused what was in the way. -#}
    {%- set existing = none if var('is_side_copy', false) else load_cached_relation(relation) -%}
    {%- set is_mart = node.fqn[1] == 'marts' -%}
    {%- set comment = (node.description | trim ~ '\n\n' if is_mart else '') ~ ownership_mark(relation) -%}
    {%- if (existing or kind == 'macro table') and not var('is_side_copy', false) %}
        {{ refuse_unless_ours(relation, kind) }};
    {%- endif %}
    {%- if kind == 'macro table' %}
        create or replace macro {{ relation }}({{ node.config.parameters | join(', ') }}) as table (
    {%- else %}
        {% if existing and existing.type != kind %}drop {{ existing.type }} {{ relation }};{% endif %}
        create or replace {{ kind }} {{ relation }} as (
    {%- endif %}
        {{ query }}
    );
    comment on {{ kind }} {{ relation }} is '{{ comment | replace("'", "''") }}';
    {%- for name, column in node.columns.items() if is_mart and kind != 'macro table' %}
        comment on column {{ relation }}."{{ name }}" is '{{ column.description | replace("'", "''") }}';
    {%- endfor %}
{% endmacro %}
