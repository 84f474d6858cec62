{{ config(parameters=['old_model', 'new_model', 'tolerance := 0.01', 'of_metric := null']) }}

-- Harm is the gain signed so that positive is worse.
with harms as (
    select
        metric,
        role,
        subgroup,
        n_utterances,
        n_speakers,
        0 - improvement as harm,
        case when better_sign > 0 then 0 - ci_high else ci_low end as harm_low,
        case when better_sign > 0 then 0 - ci_low else ci_high end as harm_high,
        case when better_sign > 0 then 0 - adjusted_high else adjusted_low end as adjusted_harm_low,
        role = 'item' and not is_frequent as is_small
    from {{ ref('int_effects') }}
    where
        model_from = old_model
        and model = new_model
        and metric = {{ chosen_metric('of_metric') }}
        -- A group with no value has nothing to harm. A finding of one item or none is here already.
        and (role = 'overall' or effect is not null)
        and (role != 'finding' or (improvement < 0 and subgroup_index in (
            select subgroups.subgroup_index from {{ ref('int_subgroups') }} as subgroups
            where subgroups.n_items > 1
        )))
),

judged as (
    select
        *,
        -- To pass, every group must, so looking at many needs no allowance. One is enough to fail, so that does.
        case
            when harm_high <= tolerance then 'pass'
            when adjusted_harm_low > tolerance then 'fail'
            when is_small then 'too small'
            else 'inconclusive'
        end as verdict
    from harms
)

select
    metric,
    subgroup,
    n_utterances,
    n_speakers,
    harm,
    harm_low,
    harm_high,
    verdict,
    case
        when bool_or(verdict = 'fail') over () then 'fail'
        when bool_or(verdict = 'inconclusive') over () then 'inconclusive'
        else 'pass'
    end as overall_verdict
from judged
order by
    role = 'overall' desc,
    list_position(['fail', 'inconclusive', 'too small', 'pass'], verdict) asc,
    harm desc,
    subgroup asc
