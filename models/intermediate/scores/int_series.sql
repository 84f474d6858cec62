with scores as (
    select * from {{ ref('int_scores') }}
),

profiles as (
    select
        model_id,
        metric_id,
        count(*) as n_utterances,
        sum(numerator) as numerator,
        sum(denominator) as denominator,
        bool_and(denominator in (0, 1) and numerator in (0, denominator)) as is_binary,
        bool_and(denominator = 1) as counts_utterances,
        bit_xor(hash(utterance_index)) as cover_fingerprint,
        -- Hashed twice: DuckDB joins a pair's hashes by XOR, which would forget who had which denominator.
        bit_xor(hash(hash(utterance_index, denominator))) as denominator_fingerprint
    from scores
    group by model_id, metric_id
),

numbered as (
    select
        *,
        n_utterances < (select count(*) from {{ ref('stg_utterances') }}) as is_partial,
        cast(row_number() over (order by metric_id, model_id) as integer) as series_id
    from profiles
)

select
    numbered.series_id,
    numbered.model_id,
    numbered.metric_id,
    models.model,
    models.release_order,
    metrics.metric,
    metrics.kind,
    metrics.higher_is_better,
    if(metrics.higher_is_better, 1, -1) as better_sign,
    numbered.n_utterances,
    numbered.numerator,
    numbered.denominator,
    {{ metric_value('numbered.numerator', 'numbered.denominator', 'metrics.kind') }} as metric_value,
    numbered.is_binary,
    -- Series with equal denominators share one sum in the miner. 0 stands for the count of utterances.
    if(
        numbered.counts_utterances and not numbered.is_partial,
        0,
        min(numbered.series_id) over (partition by numbered.denominator_fingerprint)
    ) as denominator_series_id,
    -- Likewise for releases that cover the same utterances. 0 stands for all of them.
    if(
        numbered.is_partial and models.release_order is not null,
        min(numbered.series_id) over (partition by numbered.cover_fingerprint),
        0
    ) as cover_series_id
from numbered
inner join {{ ref('stg_models') }} as models using (model_id)
inner join {{ ref('stg_metrics') }} as metrics using (metric_id)
order by numbered.series_id
