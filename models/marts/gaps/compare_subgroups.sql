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
        coalesce(everyone.prompt, nullif(coalesce(everyone.normalized_reference, everyone.reference), '')) as prompt,
        case
            when everyone.speaker is null then ~hash(everyone.utterance_id)
            else hash(everyone.speaker)
        end as speaker_key
    from members
    inner join {{ ref('stg_utterances') }} as everyone using (utterance_id)
    inner join {{ ref('int_scores') }} as scores using (utterance_index)
    inner join series using (model_id, metric_id)
),

-- Recordings and prompts are units too. Each is taken whole, and split by speaker.
units as (
    select
        'speakers' as unit,
        false as is_split
    {%- for unit in ['recording', 'prompt'] %}
        union all
        select
            '{{ unit }}s' as unit,
            unnest([false, true]) as is_split
        where (select count(terms.{{ unit }}) from terms) > 0
    {%- endfor %}
),

clusters as (
    select
        units.unit,
        units.is_split,
        terms.side,
        case
            when units.unit = 'recordings' and terms.recording is not null then hash(terms.recording)
            when units.unit = 'prompts' and terms.prompt is not null then hash(terms.prompt)
            else terms.speaker_key
        end as unit_key,
        case when units.is_split then terms.speaker_key else 0 end as part_key,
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
    where not is_split
    group by unit, side
),

-- How far each cluster moves the difference and the ratio's logarithm. One in both groups counts once.
pulls as (
    select
        unit,
        is_split,
        sum(pull) as on_difference,
        sum({{ ratio('pull', 'rate') }}) as on_log_ratio,
        count(*) = 2 as is_in_both
    from (
        select
            clusters.*,
            sides.rate,
            -- A large cluster draws the rate toward itself, which hides part of its pull.
            sides.side * {{ ratio('clusters.numerator - sides.rate * clusters.denominator', 'sides.weight') }}
            / sqrt(greatest(1 - clusters.denominator / sides.weight, 0.1)) as pull
        from clusters
        inner join sides using (unit, side)
    ) as by_side
    group by unit, is_split, unit_key, part_key
),

-- Two-way clustering: a unit adds the variance among its clusters, less that among their parts.
variances as (
    select
        unit,
        greatest(sum((1 - 2 * cast(is_split as integer)) * on_difference ** 2), 0) as of_difference,
        greatest(sum((1 - 2 * cast(is_split as integer)) * on_log_ratio ** 2), 0) as of_log_ratio,
        -- A handful of sentences that both groups read is a design more than a sample, and must not veto all.
        unit != 'speakers' and avg(cast(is_in_both as integer)) filter (where not is_split) > 0.5 as is_shared
    from pulls
    group by unit
),

margins as (
    select
        variances.*,
        variances.is_shared or (min(sides.n_clusters) >= 3 and min(sides.n_effective) >= 1.8) as has_enough,
        greatest(min(sides.n_effective) - 1, case when variances.is_shared then 5 else 1 end) as df,
        -- Student's 97.5% point, by its series in 1 / df. It is within 1% from df = 1.
        1.96 + 2.372 / df + 2.823 / df ** 2 + 2.556 / df ** 3 + 1.59 / df ** 4 + 1.4 / df ** 5 as t
    from variances
    inner join sides using (unit)
    group by variances.unit, variances.of_difference, variances.of_log_ratio, variances.is_shared
),

combined as (
    select
        sqrt(sum(t ** 2 * of_difference)) as of_difference,
        sqrt(sum(t ** 2 * of_log_ratio)) as of_log_ratio,
        -- Speakers sort last, and are named first.
        max(unit) filter (where not has_enough) as scarce_unit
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
        greatest(combined.of_difference, least_margin) as margin,
        greatest(combined.of_log_ratio, least_margin) as log_margin,
        case
            when difference is null then 'the metric has no value here'
            when counts_errors and margin > greatest(0.5, abs(difference)) or combined.scarce_unit = 'speakers'
                then case when study.has_speakers then 'too few speakers' else 'too few utterances' end
            else 'too few ' || combined.scarce_unit
        end as reason
    from series
    inner join sides as one on one.unit = 'speakers' and one.side = 1
    inner join sides as other on other.unit = 'speakers' and other.side = -1
    cross join combined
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
