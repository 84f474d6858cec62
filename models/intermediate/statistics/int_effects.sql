-- The statistics under the marts' names: each group labelled, each gain in both directions, and each doubt in words.
with statistics as (
    select * from {{ ref('int_statistics') }}
),

items as (
    select * from {{ ref('int_items') }}
),

utterances as (
    select * from {{ ref('stg_utterances') }}
),

directed as (
    select * from statistics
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
            {%- for bound in ['ci', 'safe', 'sure', 'likely'] %}
                0 - {{ bound }}_high as {{ bound }}_low,
                0 - {{ bound }}_low as {{ bound }}_high,
            {%- endfor %}
            0 - effect as effect
        )
    from statistics
    where baseline_id is not null
),

descriptions as (
    select distinct
        item_ids,
        edges
    from statistics
    where role in ('finding', 'rare pair') and subgroup_index is null
),

conditions as (
    select
        descriptions.*,
        items.attribute_id,
        items.attribute,
        items.attribute_value,
        items.item,
        false as is_range
    from descriptions
    inner join items on list_contains(descriptions.item_ids, items.item_id)
    union all
    select
        descriptions.*,
        attributes.attribute_id,
        attributes.attribute,
        {{ range_value('cuts.cut.operator', 'cuts.cut.edge') }} as attribute_value,
        attributes.attribute || attribute_value as item,
        true as is_range
    from descriptions
    cross join unnest(descriptions.edges) as cuts (cut)
    inner join {{ ref('stg_attributes') }} as attributes on cuts.cut.attribute_id = attributes.attribute_id
),

learned as (
    select
        item_ids,
        edges,
        coalesce(string_agg(item, ', ' order by item) filter (where is_range), '') as ranges,
        {{ named_by_conditions() }}
    from conditions
    group by item_ids, edges
),

covered as (
    select
        lists.covered_item_ids,
        string_agg(items.item, '; ' order by list_position(lists.covered_item_ids, items.item_id)) as covers
    from (select distinct covered_item_ids from statistics) as lists
    inner join items on list_contains(lists.covered_item_ids, items.item_id)
    group by lists.covered_item_ids
),

top_units as (
    select distinct
        unit,
        top_unit_utterances,
        unnest(top_unit_utterances) as utterance_index
    from statistics
),

unit_names as (
    select
        unit,
        top_unit_utterances,
        array_to_string(
            list_sort(list(distinct '"' || if(length(name) > 40, name[:37] || '...', name) || '"')), ', '
        ) as top_unit_names
    from (
        select
            top_units.*,
            coalesce(
                if(top_units.unit = 'recording', utterances.recording, utterances.prompt),
                if(top_units.unit = 'prompt', utterances.reference, null),
                utterances.utterance_id
            ) as name
        from top_units
        inner join utterances using (utterance_index)
    ) as named_units
    group by unit, top_unit_utterances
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
        -- Of the utterances that the contrast covers.
        directed.n_utterances / max(directed.n_utterances) over (partition by directed.series_id, directed.baseline_id)
            as support,
        items.is_frequent and support >= (select study.min_support from {{ ref('stg_study') }} as study) as is_frequent,
        coalesce(subgroups.subgroup_id, learned.subgroup_id, watched.subgroup_id) as subgroup_id,
        coalesce(subgroups.subgroup, learned.subgroup, watched.subgroup, items.item, '(all)') as subgroup,
        learned.ranges,
        covered.covers,
        directed.top_speaker_utterances / directed.n_utterances as top_speaker_share,
        unit_names.top_unit_names,
        if(directed.unit = 'prompt', 'sentence', directed.unit) as unit_noun,
        exists(
            select 1 from runaways
            where
                runaways.utterance_index = directed.top_utterance_index
                and runaways.model_id in (series.model_id, baseline.model_id)
        ) as top_is_runaway,
        min(if(directed.is_significant and directed.role != 'overall', directed.n_speakers, null))
            over (partition by series.metric, directed.baseline_id is null) as fewest_confirmed_speakers
    from directed
    inner join {{ ref('int_series') }} as series using (series_id)
    left join {{ ref('int_series') }} as baseline on directed.baseline_id = baseline.series_id
    left join items using (item_id)
    left join {{ ref('int_subgroups') }} as subgroups using (subgroup_index)
    left join {{ ref('int_watched') }} as watched using (watch_id)
    left join learned on directed.item_ids = learned.item_ids and directed.edges = learned.edges
    left join covered using (covered_item_ids)
    left join unit_names using (unit, top_unit_utterances)
),

{%- set share = "if(SHARE >= 0.995, 'all', format('{:.0f}%', 100 * SHARE))" %}

worded as (
    select
        named.*,
        if(study.has_speakers, 'speakers', 'utterances') as speakers_noun,
        format(
            'one {} makes {} of the difference',
            if(named.top_is_runaway, 'runaway output', 'utterance'),
            {{ share | replace('SHARE', 'named.top_utterance_share') }}
        ) as about_top_utterance,
        case
            when named.n_units = 1 then format('all of it is one {}: ', named.unit_noun)
            when named.top_unit_share < 0.5 and named.n_units < 6
                then format('it is only {} {}s, such as: ', named.n_units, named.unit_noun)
            when named.top_unit_share < 0.5 then format('it varies too much between {}s, such as: ', named.unit_noun)
            else format(
                if(len(named.top_unit_utterances) = 1, 'one {1} makes', '{0} {1}s make') || ' {2} of the difference: ',
                len(named.top_unit_utterances),
                named.unit_noun,
                {{ share | replace('SHARE', 'named.top_unit_share') }}
            )
        end || named.top_unit_names as about_top_units
    from named
    cross join {{ ref('stg_study') }} as study
)

select
    * exclude (speakers_noun, unit_noun, about_top_utterance, about_top_units, fewest_confirmed_speakers),
    case
        when role = 'finding'
            then cast(row_number() over (
                partition by role, series_id, baseline_id
                order by
                    is_significant desc,
                    subgroup = '(all)' desc,
                    round(if(baseline_id is null, potential, abs(effect)), 12) desc,
                    subgroup asc
            ) as integer)
    end as rank,
    case
        when not is_lead then null
        when n_utterances = 1 then 'only one utterance'
        when top_utterance_share >= 0.5 then about_top_utterance
        when n_speakers = 1 then format('all {:,} utterances are one speaker', n_utterances)
        when top_speaker_share > greatest(0.5, 1.5 / n_speakers)
            then format('{:,} of {:,} utterances are one speaker', top_speaker_utterances, n_utterances)
        when unit is not null and (n_speakers >= 6 or unit = 'recording') then about_top_units
        -- Few speakers are no reason where as few confirm another group.
        when n_speakers < least(30, greatest(6, coalesce(fewest_confirmed_speakers, 30)))
            then format('only {} {}', n_speakers, speakers_noun)
        when top_utterance_share >= 1 / 3 then about_top_utterance
        when role = 'item' and not is_frequent then 'under min_support, so not tested'
        when (ci_low > 0 or ci_high < 0) is not true then format('it varies too much between {}', speakers_noun)
        when role = 'watched' then 'it could be chance among the watched groups'
        else 'it could be chance, among so many groups'
    end as reason
from worded
