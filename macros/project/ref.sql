{#
    dbt looks for a name in the host project first, so this adds the package's. It also leaves out the database:
    a stored view that named it would break when the file is renamed.
#}
{% macro ref() -%}
    {%- set is_packaged = project_name != 'misheard' and model.package_name == 'misheard' -%}
    {%- set package = ['misheard'] if is_packaged and varargs | length == 1 else [] -%}
    {%- set relation = builtins.ref(*(package + varargs | list), **kwargs).include(database=false) -%}
    {{ return(own_relation(relation) if is_packaged else relation) }}
{%- endmacro %}

{# A Python model looks its refs up by the name that it wrote, without the package that `ref` added. #}
{% macro build_ref_function(model) -%}
    {%- set refs = [] -%}
    {%- for each in model.refs -%}
        {%- do refs.extend([each, dict(each, package=none)] if each.get('package') == 'misheard' else [each]) -%}
    {%- endfor -%}
    {{ dbt.build_ref_function({'refs': refs}) }}
{%- endmacro %}
