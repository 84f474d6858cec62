{#
    The hosted study as YAML. A source that has `table` and no `path` is one of the host's models, seeds or
    snapshots, or with a dot one of its sources. That name becomes its `path`, beside a `dbt_relation` to read.
#}
{% macro study_with_relations() -%}
    {%- do refuse_a_hosts_materialization() -%}
    {%- set study = fromyaml(toyaml(hosted_study(), sort_keys=false)) -%}
    {%- set sections = [study.get('utterances'), study.get('predictions'), study.get('metadata')] -%}
    {%- for listed in sections[1:] if listed is sequence and listed is not mapping -%}
        {%- do sections.extend(listed) -%}
    {%- endfor -%}
    {%- do sections.extend(study.models.values() if study.get('models') is mapping else []) -%}

    {%- for section in sections if section is mapping and 'table' in section and 'path' not in section -%}
        {%- set name = section.pop('table') | string -%}
        {%- set relation = builtins.source(*name.split('.', 1)) if '.' in name else builtins.ref(project_name, name) -%}
        {%- if execute and relation.is_cte -%}
            {%- do exceptions.raise_compiler_error('Misheard cannot read an ephemeral model. Make ' ~ name ~ ' a view.') -%}
        {%- endif -%}
        {%- do section.update({'path': name, 'dbt_relation': relation | string}) -%}
    {%- endfor -%}
    {{ return(toyaml(study, sort_keys=false)) }}
{%- endmacro %}
