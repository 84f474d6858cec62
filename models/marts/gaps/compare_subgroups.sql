{{ config(
    materialized='replaced_function', parameters=['of_model', 'of_subgroup', 'other_subgroup', 'of_metric := null']
) }}

with series as (
    select * from {{ ref('int_series') }}
    where model = of_model and metric = {{ chosen_metric('of_metric') }}
),

members as (
    select
        utterance_id,
        1 as side
    from {{ ref('subgroup_utterances') }}(of_subgroup)
    union all
    select
        utterance_id,
        -1 as side
    from {{ ref('subgroup_utterances') }}(other_subgroup)
),

terms as (
    select
        members.side,
        scores.numerator,
        scores.denominator,
        everyone.recording,
        case
            when everyone.speaker is null then ~hash(everyone.utterance_id)
            else hash(everyone.speaker)
        end as speaker_key
    from members
    inner join {{ ref('stg_utterances') }} as everyone using (utterance_id)
    inner join {{ ref('int_scores') }} as scores using (utterance_index)
    inner join series using (model_id, metric_id)
),

-- Recordings are units too, where there are several and some hold several speakers.
units as (
    select 'speakers' as unit
    union all
    select 'recordings' as unit
    from terms
    where recording is not null
    having count(distinct recording) between 2 and count(distinct row(recording, speaker_key)) - 1
),

clusters as (
    select
        units.unit,
        terms.side,
        case
            when units.unit = 'recordings' and terms.recording is not null then hash(terms.recording, 0)
            else terms.speaker_key
        end
            as cluster_key,
        sum(terms.numerator) as numerator,
        sum(terms.denominator) as denominator
    from terms
    cross join units
    group by all
),

sides as (
    select
        unit,
        side,
        sum(denominator) as weight,
        case when weight > 0 then sum(numerator) / weight end as rate,
        count(*) filter (where denominator != 0) as n_clusters,
        {{ ratio('weight ** 2', 'sum(denominator ** 2)') }} as n_effective
    from clusters
    group by unit, side
),

-- How far each cluster moves the difference and the ratio's logarithm. One in both groups counts once.
pulls as (
    select
        unit,
        sum(pull) as on_difference,
        sum({{ ratio('pull', 'rate') }}) as on_log_ratio
    from (
        select
            sides.unit,
            clusters.cluster_key,
            sides.rate,
            -- A large cluster draws the rate toward itself, which hides part of its pull.
            sides.side * {{ ratio('clusters.numerator - sides.rate * clusters.denominator', 'sides.weight') }}
            / sqrt(greatest(1 - clusters.denominator / sides.weight, 0.1)) as pull
        from clusters
        inner join sides using (unit, side)
    ) as by_side
    group by unit, cluster_key
),

freedoms as (
    select
        unit,
        min(n_clusters) >= 3 and min(n_effective) >= 1.8 as has_enough,
        greatest(min(n_effective) - 1, 1) as df,
        -- Student's 97.5% point, by its series in 1 / df. It is within 1% from df = 1.
        1.96 + 2.372 / df + 2.823 / df ** 2 + 2.556 / df ** 3 + 1.59 / df ** 4 + 1.4 / df ** 5 as t
    from sides
    group by unit
),

margins as (
    select
        pulls.unit,
        freedoms.has_enough,
        freedoms.t * sqrt(sum(pulls.on_difference ** 2)) as of_difference,
        freedoms.t * sqrt(sum(pulls.on_log_ratio ** 2)) as of_log_ratio
    from pulls
    inner join freedoms using (unit)
    group by pulls.unit, freedoms.has_enough, freedoms.t
),

widest as (
    select
        max(of_difference) as of_difference,
        max(of_log_ratio) as of_log_ratio,
        bool_and(has_enough) filter (where unit = 'speakers') as has_speakers,
        bool_and(has_enough) as has_enough
    from margins
),

compared as (
    select
        series.model,
        series.metric,
        {{ metric_value('one.rate', 1, 'series.kind') }} as one_value,
        {{ metric_value('other.rate', 1, 'series.kind') }} as other_value,
        one.n_clusters as n_speakers,
        other.n_clusters as other_speakers,
        one_value - other_value as difference,
        case when one_value >= 0 and other_value > 0 then one_value / other_value end as ratio,
        series.kind not in ('mean', 'estimated_wer') as counts_errors,
        case when series.kind != 'mean' and (series.higher_is_better or series.is_binary) then 1 end as bound,
        -- Seeing no error in n tries still allows a true rate of 3.7 / n.
        case when counts_errors then 3.69 / least(one.weight, other.weight) else 0 end as least_margin,
        greatest(widest.of_difference, least_margin) as margin,
        greatest(widest.of_log_ratio, least_margin) as log_margin,
        case
            when difference is null then 'the metric has no value here'
            when counts_errors and margin > greatest(0.5, abs(difference)) or not widest.has_speakers
                then case when study.has_speakers then 'too few speakers' else 'too few utterances' end
            when not widest.has_enough then 'too few recordings'
        end as reason
    from series
    inner join sides as one on one.unit = 'speakers' and one.side = 1
    inner join sides as other on other.unit = 'speakers' and other.side = -1
    cross join widest
    cross join {{ ref('stg_study') }} as study
)

select
    model,
    metric,
    one_value as metric_value,
    other_value,
    n_speakers,
    other_speakers,
    difference,
    case when reason is null then greatest(difference - margin, -bound) end as ci_low,
    case when reason is null then least(difference + margin, bound) end as ci_high,
    ratio,
    case when reason is null and ratio > 0 and log_margin < 10 then ratio / exp(log_margin) end as ratio_low,
    case when ratio_low is not null then ratio * exp(log_margin) end as ratio_high,
    reason
from compared
