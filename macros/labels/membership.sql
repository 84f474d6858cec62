{#
    The CTEs `conditions` and `runs`, which tell who is in a subgroup. A run has a bit for each of 32 utterances.
    An anti join with every outsider takes twice as long, or more if lateral.
#}
{% macro membership(subgroup) -%}
    conditions as materialized (
        select
            asked.*,
            attributes.attribute_id
        from {{ ref('subgroup_conditions') }}({{ subgroup }}) as asked
        left join {{ ref('stg_attributes') }} as attributes using (attribute)
    ),

    marks as (
        select
            wide.utterance_index,
            1 as is_outside
        from conditions
        inner join {{ ref('stg_utterance_attributes') }} as wide on not {{ meets(ref('stg_attributes')) }}
        union all
        select
            utterance_index,
            0 as is_outside
        from {{ ref('stg_utterances') }}
        where utterance_index & 31 = 0
    ),

    runs as (
        select
            utterance_index >> 5 as run,
            bit_or(cast(is_outside as bigint) << (utterance_index & 31)) as outsiders
        from marks
        group by all
    )
{%- endmacro %}

{# The utterances' rows, each with `is_member`. They follow the CTEs of `membership`. #}
{% macro with_membership(utterances) -%}
    select
        everyone.*,
        (runs.outsiders >> (everyone.utterance_index & 31)) & 1 = 0 as is_member
    from {{ utterances }} as everyone
    inner join runs on everyone.utterance_index >> 5 = runs.run
{%- endmacro %}
