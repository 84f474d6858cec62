-- The miner against plain joins, on one subgroup of each length: each costs a pass over the utterances.
with chosen as (
    select
        min(subgroup_id) as subgroup_id,
        n_items
    from {{ ref('subgroups') }}
    where n_items > 0
    group by n_items
),

members as (
    select
        chosen.subgroup_id,
        utterance_items.utterance_id
    from chosen
    inner join {{ ref('subgroup_items') }} using (subgroup_id)
    inner join {{ ref('utterance_items') }} as utterance_items using (attribute, attribute_value)
    group by chosen.subgroup_id, chosen.n_items, utterance_items.utterance_id
    having count(*) = chosen.n_items
),

recounted as (
    select
        scores.model,
        scores.metric,
        members.subgroup_id,
        count(*) as n_utterances,
        sum(scores.numerator) as numerator,
        sum(scores.denominator) as denominator,
        1e-9 * sum(abs(scores.numerator) + abs(scores.denominator)) as rounding
    from members
    inner join {{ ref('utterance_scores') }} as scores using (utterance_id)
    group by all
),

mined as (
    select * from {{ ref('subgroup_performance') }}
    where subgroup_id in (select chosen.subgroup_id from chosen) and n_utterances > 0
)

select
    model,
    metric,
    subgroup_id
from mined
full join recounted using (model, metric, subgroup_id)
where
    mined.n_utterances is distinct from recounted.n_utterances
    or abs(mined.numerator - recounted.numerator) > recounted.rounding
    or abs(mined.denominator - recounted.denominator) > recounted.rounding
