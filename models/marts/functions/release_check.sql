{{ config(parameters=['old_model', 'new_model', 'tolerance := 0.01', 'of_metric := null', "require := 'all'"]) }}

with effects as (
    select * from {{ ref('int_effects') }}
    where model_from = old_model and model = new_model and metric = {{ chosen_metric('of_metric') }}
),

watched as (
    select * from {{ ref('int_watched') }}
),

-- A watched group stands once, at its own tolerance, and even if it has no utterances.
checked as (
    select * from effects
    where
        role = 'overall'
        or (
            effect is not null
            and subgroup not in (select watched.subgroup from watched)
            and case role
                when 'item' then true
                when 'finding' then improvement < 0 and len(item_ids) + 2 * len(edges) > 1
                -- One of very many, so both its own interval and Bonferroni's bound must show the harm.
                when 'rare pair'
                    then
                        case when better_sign > 0 then 0 - ci_high else ci_low end > tolerance
                        and case when better_sign > 0 then 0 - likely_high else likely_low end > tolerance
            end
        )
    union all by name
    select
        effects.* exclude (role, metric, subgroup), -- noqa: RF02
        'watched' as role,
        overall.metric,
        watched.subgroup,
        watched.own_tolerance
    from watched
    inner join effects as overall on overall.role = 'overall'
    left join effects on watched.watch_id = effects.watch_id
    union all by name
    -- No rows could be read as no harm.
    select error('These two releases were not compared. Run a study with just them.') as subgroup
    from {{ ref('int_series') }}
    where model in (old_model, new_model) and metric = {{ chosen_metric('of_metric') }}
    having count(*) = 2 and not exists (select 1 from effects)
),

-- Harm is the gain signed so that positive is worse.
harms as (
    select
        metric,
        role,
        subgroup,
        own_tolerance,
        is_significant,
        coalesce(n_utterances, 0) as n_utterances,
        coalesce(n_speakers, 0) as n_speakers,
        0 - improvement as harm,
        case when better_sign > 0 then 0 - ci_high else ci_low end as harm_low,
        case when better_sign > 0 then 0 - ci_low else ci_high end as harm_high,
        case when better_sign > 0 then 0 - safe_low else safe_high end as harm_bound,
        greatest(
            case when better_sign > 0 then 0 - likely_high else likely_low end,
            case when require = 'all' then harm_low end
        ) as likely_harm,
        greatest(
            case when better_sign > 0 then 0 - sure_high else sure_low end,
            case when is_significant then harm end
        ) as confirmed_harm,
        coalesce(own_tolerance, tolerance) as group_tolerance,
        role = 'item' and not is_frequent as is_small,
        role in ('overall', 'watched') or case require
            -- A longer subgroup was picked for looking worst, so some always would be in doubt.
            when 'all' then role = 'item' and is_frequent
            when 'watched' then false
            else error('require must be all or watched')
        end as is_required
    from checked
),

judged as (
    select
        *,
        -- To pass, every group must, so looking at many needs no allowance. One is enough to fail, so that does.
        case
            when confirmed_harm > group_tolerance then 'fail'
            when harm_bound <= group_tolerance then 'pass'
            when is_required or likely_harm > group_tolerance then 'inconclusive'
            when is_small then 'too small'
            else 'unproven'
        end as verdict,
        greatest(0, confirmed_harm, case
            when is_required then coalesce(harm_bound, 'inf')
            else likely_harm
        end) as least_tolerance,
        -- The bound is 1.7 standard errors away. Four times in five, a pass needs 2.5 and a confirmed harm 4.1.
        (case
            when harm < group_tolerance then 2.5 / (group_tolerance - harm)
            else 4.1 / harm
        end * (harm_bound - harm) / 1.7) ** 2
            as times_the_data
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
    end as overall_verdict,
    harm_bound,
    group_tolerance,
    role = 'watched' as is_watched,
    case
        when verdict = 'inconclusive' and times_the_data < 1e4
            then cast(greatest(1, ceil(n_speakers * (times_the_data - 1))) as bigint)
    end as further_speakers,
    nullif(max(case
        when own_tolerance is null then least_tolerance
        when verdict = 'pass' then 0e0
        else 'inf'
    end) over (), 'inf') as passing_tolerance
from judged
order by
    role = 'overall' desc,
    list_position(['fail', 'inconclusive', 'unproven', 'too small', 'pass'], verdict) asc,
    harm desc,
    subgroup asc
