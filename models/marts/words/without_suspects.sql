{{ config(
    materialized='replaced_function',
    parameters=['of_model', 'of_subgroup := null', 'old_model := null', 'of_metric := null']
) }}

with suspects as (
    select utterance_index from {{ ref('int_suspects') }}
    where is_suspect
),

utterances as (
    select
        utterance_index,
        case when speaker is null then ~hash(utterance_id) else hash(speaker) end as unit,
        utterance_index in (select suspects.utterance_index from suspects) as is_suspect,
        of_subgroup is null or utterance_id in (
            select utterance_id from {{ ref('subgroup_utterances') }}(of_subgroup) -- noqa: RF02
        ) as is_member
    from {{ ref('stg_utterances') }}
),

-- The baseline is the old model on the same utterances, or else the same model on all of them.
sides as (
    select
        series.model_id,
        series.metric_id,
        signs.side
    from {{ ref('int_series') }} as series
    inner join (values (1, of_model), (-1, coalesce(old_model, of_model))) as signs (side, model) using (model)
    where series.metric = {{ chosen_metric('of_metric') }}
),

sums as (
    select
        sides.side,
        utterances.unit,
        utterances.is_suspect,
        sum(scores.numerator) as numerator,
        sum(scores.denominator) as denominator
    from {{ ref('int_scores') }} as scores
    inner join sides using (model_id, metric_id)
    inner join utterances using (utterance_index)
    where utterances.is_member or (sides.side = -1 and old_model is null)
    group by all
),

by_unit as (
    select
        versions.keeps_suspects,
        sums.side,
        sums.unit,
        sum(sums.numerator) as numerator,
        sum(sums.denominator) as denominator
    from sums
    inner join (values (true), (false)) as versions (keeps_suspects) on versions.keeps_suspects or not sums.is_suspect
    group by all
),

-- Each speaker's part of the difference, and how far it is from the part that the speaker's size predicts.
parts as (
    select
        keeps_suspects,
        unit,
        side,
        side * numerator / nullif(sum(denominator) over whole, 0) as part,
        side * denominator * sum(numerator) over whole / nullif(sum(denominator) over whole, 0) ** 2 as usual_part
    from by_unit
    window whole as (partition by keeps_suspects, side)
),

influences as (
    select
        keeps_suspects,
        sum(part) as part,
        sum(part - usual_part) as influence,
        bool_or(side = 1 and part is not null) as is_inside
    from parts
    group by keeps_suspects, unit
),

effects as (
    select
        keeps_suspects,
        sum(part) as effect,
        sqrt(sum(influence ** 2)) as standard_error
    from influences
    group by keeps_suspects
    having bool_or(is_inside)
),

verdicts as (
    select
        *,
        case when abs(effect) > 1.96 * standard_error + 1e-12 then sign(effect) else 0 end as clear_sign
    from effects
)

select
    (
        select count(*) from utterances
        where utterances.is_suspect and utterances.is_member
    ) as n_suspects,
    kept.effect as difference,
    dropped.effect as difference_without,
    kept.clear_sign != coalesce(dropped.clear_sign, 0)
    or (kept.clear_sign != 0 and abs(dropped.effect) < abs(kept.effect) / 2) as would_change
from verdicts as kept
left join verdicts as dropped on not dropped.keeps_suspects
where kept.keeps_suspects
