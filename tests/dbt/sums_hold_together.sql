{{ config(tags=['every_build']) }}

-- Ingest, the scores, the items and the miner each count the utterances. It reads no per-utterance mart,
-- because every `misheard run` pays for it.
with performance as (
    select * from {{ ref('model_performance') }}
),

metrics as (
    select * from {{ ref('metrics') }}
),

items as (
    select * from {{ ref('items') }}
),

mined as (
    select * from {{ ref('subgroup_performance') }}
    where n_items = 0
),

mined_items as (
    select list(n_utterances order by n_utterances) as sizes
    from {{ ref('subgroups') }}
    where n_items = 1
),

frequent_items as (
    select list(n_utterances order by n_utterances) as sizes
    from items
    where is_frequent
),

covers as (
    select
        subject as model,
        n as n_covered
    from {{ ref('stg_notes') }}
    where topic = 'covers'
),

counts as (
    select
        format('{} of {} covers every utterance', metric, model) as broken_rule,
        n_utterances
    from performance
    where model not in (select covers.model from covers)
    union all
    select
        format('the items of {} cover every utterance', attribute) as broken_rule,
        sum(n_utterances) as n_utterances
    from items
    group by attribute
)

select broken_rule
from counts
where n_utterances != (select count(*) from {{ ref('stg_utterances') }})

union all

select format('the miner has the totals of {} of {}', metric, model) as broken_rule
from performance
full join mined using (model, metric)
left join metrics using (metric)
left join covers using (model)
where
    covers.n_covered != performance.n_utterances
    or mined.n_utterances is distinct from performance.n_utterances
    -- Counts add exactly. Other sums depend on the order of their terms.
    or (not metrics.is_estimate and mined.denominator != performance.denominator)
    or (not metrics.is_estimate and metrics.is_rate and mined.numerator != performance.numerator)

union all

select 'the miner counts each frequent item' as broken_rule
from mined_items
cross join frequent_items
where mined_items.sizes is distinct from frequent_items.sizes
