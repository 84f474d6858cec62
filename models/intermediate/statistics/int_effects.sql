-- The evidence under the marts' names, with a gain in both directions and the doubt put into words.
with evidence as (
    select * from {{ ref('int_statistics') }}
),

directed as (
    select * from evidence
    union all by name
    select
        * replace (
            baseline_id as series_id,
            series_id as baseline_id,
            baseline_value as metric_value,
            metric_value as baseline_value,
            baseline_error_share as error_share,
            n_broken as n_fixed,
            n_fixed as n_broken,
            n_worse as n_better,
            n_better as n_worse,
            0 - effect as effect,
            0 - ci_high as ci_low,
            0 - ci_low as ci_high,
            0 - adjusted_high as adjusted_low,
            0 - adjusted_low as adjusted_high
        )
    from evidence
    where baseline_id is not null
),

runaways as (
    select
        model_id,
        utterance_index
    from {{ ref('stg_transcripts') }}
    where is_runaway
),

named as (
    select
        directed.*,
        series.model,
        baseline.model as model_from,
        series.metric,
        series.better_sign,
        series.better_sign * directed.effect + 0 as improvement,
        items.attribute,
        items.attribute_value,
        items.is_frequent,
        subgroups.subgroup_id,
        coalesce(subgroups.subgroup, items.item, '(all)') as subgroup,
        directed.n_utterances / series.n_utterances as support,
        directed.top_speaker_utterances / directed.n_utterances as top_speaker_share,
        exists(
            select 1 from runaways
            where
                runaways.utterance_index = directed.top_utterance_index
                and runaways.model_id in (series.model_id, baseline.model_id)
        ) as top_is_runaway
    from directed
    inner join {{ ref('int_series') }} as series using (series_id)
    left join {{ ref('int_series') }} as baseline on directed.baseline_id = baseline.series_id
    left join {{ ref('int_items') }} as items using (item_id)
    left join {{ ref('int_subgroups') }} as subgroups using (subgroup_index)
)

select
    named.*,
    case
        when named.top_utterance_share >= 0.5 and named.n_utterances > 1
            then format(
                'one {} makes {} of the difference',
                if(named.top_is_runaway, 'runaway output', 'utterance'),
                if(named.top_utterance_share >= 0.995, 'all', format('{:.0f}%', 100 * named.top_utterance_share))
            )
        when not named.is_lead then null
        when named.n_utterances = 1 then 'only one utterance'
        when named.n_speakers = 1 then format('all {:,} utterances are one speaker', named.n_utterances)
        when named.top_speaker_share > greatest(0.5, 1.5 / named.n_speakers)
            then format('{:,} of {:,} utterances are one speaker', named.top_speaker_utterances, named.n_utterances)
        when named.n_speakers < 30
            then format('only {} {}', named.n_speakers, if(study.has_speakers, 'speakers', 'utterances'))
        when named.subgroup_index is null then 'under min_support, so not tested'
        when named.ci_low <= 0 and named.ci_high >= 0
            then format('it varies too much between {}', if(study.has_speakers, 'speakers', 'utterances'))
        else format('it could be chance among {:,} subgroups', (select count(*) from {{ ref('int_subgroups') }}))
    end as reason
from named
cross join {{ ref('stg_study') }} as study
