{{ config(enabled=true if hosted_study() else false) }}

select
    '{{ study_with_relations() | replace("'", "''") }}' as settings,
    '{{ (invocation_args_dict.get("project_dir") or ".") | replace("'", "''") }}' as folder,
    '{{ target.schema | replace("'", "''") }}_misheard' as marts_schema
