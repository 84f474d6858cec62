with sums as (
    select * from {{ ref('int_subgroup_sums') }}
),

rates as (
    select
        sums.*,
        series.is_binary,
        {{ metric_value('sums.numerator', 'sums.denominator', 'series.kind') }} as rate
    from sums
    inner join {{ ref('int_series') }} as series using (series_id)
),

-- For the paper's t: the Beta(1 + hits, 1 + misses) posterior of a 0/1 outcome, else the ratio's variance.
moments as not materialized (
    select
        rates.series_id,
        rates.subgroup_index,
        cast(rates.n_utterances as bigint) as n_utterances,
        rates.numerator,
        rates.denominator,
        rates.rate,
        if(rates.is_binary, (rates.numerator + 1) / (rates.denominator + 2), rates.rate) as centre,
        if(
            rates.is_binary,
            centre * (1 - centre) / (rates.denominator + 3),
            greatest(
                rates.numerator_square - 2 * rates.rate * rates.product
                + rates.rate ** 2 * rates.denominator_square,
                0
            ) / nullif(rates.denominator, 0) ** 2
        ) as variance
    from rates
)

select
    part.series_id,
    part.subgroup_index,
    part.n_utterances,
    part.n_utterances / whole.n_utterances as support,
    part.numerator,
    part.denominator,
    part.rate as metric_value,
    part.rate - whole.rate as divergence,
    if(
        part.rate is null,
        null,
        {{ ratio('abs(part.centre - whole.centre)', 'sqrt(part.variance + whole.variance)') }}
    ) as t_value
from moments as part
inner join moments as whole on part.series_id = whole.series_id and whole.subgroup_index = 0
