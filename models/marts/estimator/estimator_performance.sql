{{ config(materialized='replaced_table') }}

with estimates as (
    select * from {{ ref('wer_estimates') }}
),

estimators as (
    select * from {{ ref('stg_estimator_estimators') }}
),

checked as (
    select
        *,
        dense_rank() over (
            partition by estimator, model, split order by capped_actual_wer
        ) - 1 as actual_rank,
        count(*) over (partition by estimator, model, split, capped_actual_wer) as n_same_actual,
        count(*) over (partition by estimator, model, split, estimated_wer) as n_same_estimate
    from estimates
    where estimated_wer is not null and actual_wer is not null
),

bits as (
    select
        unnest(range(32)) as position,
        max(actual_rank) as highest_rank
    from checked
),

-- Kendall's tau without listing the pairs: two different ranks first differ at exactly one bit.
rank_bits as (
    select
        checked.estimator,
        checked.model,
        checked.split,
        bits.position,
        checked.actual_rank >> (bits.position + 1) as higher_bits,
        checked.estimated_wer,
        sum((checked.actual_rank >> bits.position) & 1) as n_ones,
        count(*) - n_ones as n_zeros
    from checked
    inner join bits on 1 << bits.position <= bits.highest_rank
    group by all
),

pairs as (
    select
        estimator,
        model,
        split,
        n_ones * sum(n_zeros) over lower_estimates
        - n_zeros * sum(n_ones) over lower_estimates as net_concordant
    from rank_bits
    window lower_estimates as (
        partition by estimator, model, split, position, higher_bits
        order by estimated_wer rows between unbounded preceding and 1 preceding
    )
),

concordance as (
    select
        estimator,
        model,
        split,
        sum(net_concordant) as net_concordant
    from pairs
    group by all
),

errors as (
    select
        estimator,
        model,
        split,
        count(*) as n_utterances,
        avg(abs(estimated_wer - capped_actual_wer)) as mae,
        sqrt(avg(pow(estimated_wer - capped_actual_wer, 2))) as rmse,
        corr(estimated_wer, capped_actual_wer) as correlation,
        avg(cast(capped_actual_wer between interval_low and interval_high as integer)) as interval_coverage,
        avg(interval_high - interval_low) as interval_width,
        (pow(count(*), 2) - sum(n_same_actual)) / 2 as n_untied_actual,
        (pow(count(*), 2) - sum(n_same_estimate)) / 2 as n_untied_estimate
    from checked
    group by all
),

-- An empty reference has no rate of its own, but its errors count in the pooled one.
pooled as (
    select
        estimator,
        model,
        split,
        {{ ratio('sum(expected_errors)', 'sum(expected_words)') }} as estimated_corpus_wer,
        {{ ratio('sum(word_errors)', 'sum(reference_words)') }} as actual_corpus_wer
    from estimates
    where estimated_wer is not null and word_errors is not null
    group by all
)

select
    estimator,
    model,
    split,
    estimators.family,
    estimators.inputs,
    estimators.tasks,
    estimators.n_tasks,
    estimators.epochs,
    estimators.best_epoch,
    errors.n_utterances,
    errors.mae,
    {{ ratio('concordance.net_concordant', 'sqrt(errors.n_untied_actual * errors.n_untied_estimate)') }}
        as kendall_tau,
    errors.rmse,
    case when isfinite(errors.correlation) then errors.correlation end as pearson_r,
    pooled.estimated_corpus_wer,
    pooled.actual_corpus_wer,
    pooled.estimated_corpus_wer - pooled.actual_corpus_wer as corpus_error,
    errors.interval_coverage,
    errors.interval_width
from errors
inner join pooled using (estimator, model, split)
left join concordance using (estimator, model, split)
left join estimators using (estimator)
order by estimators.family, estimators.n_tasks, estimator, model, split
