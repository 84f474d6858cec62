with fitted as (
    select * from {{ ref('int_regression') }}
),

plain as (
    select * from {{ ref('coverage') }}
)

select
    series.model,
    series.metric,
    items.attribute,
    items.attribute_value,
    items.item as subgroup,
    plain.divergence,
    fitted.adjusted_divergence,
    fitted.ci_low,
    fitted.ci_high,
    case fitted.doubt
        when 'few_speakers' then case when study.has_speakers then 'too few speakers' else 'too few utterances' end
        when 'few_recordings' then 'too few recordings'
        when 'few_prompts' then 'too few prompts'
        when 'rare' then 'too rare among so many values'
        when 'inseparable' then 'it cannot be told apart from ' || closest.attribute
        when 'no_value' then 'the metric has no value here'
    end as reason
from fitted
inner join {{ ref('int_series') }} as series using (series_id)
inner join {{ ref('int_items') }} as items using (item_id)
inner join {{ ref('int_attributes') }} as closest on fitted.closest_attribute_id = closest.attribute_id
left join plain
    on
        series.model = plain.model
        and series.metric = plain.metric
        and items.attribute = plain.attribute
        and items.attribute_value = plain.attribute_value
cross join {{ ref('stg_study') }} as study
order by fitted.series_id, fitted.item_id
