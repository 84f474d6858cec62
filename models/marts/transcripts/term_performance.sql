with terms as (
    select
        model_id,
        term,
        cast(sum(case when kind = 'invented' then 0 else n_mentions end) as bigint) as n_said,
        cast(sum(case when kind = 'missed' then n_mentions else 0 end) as bigint) as n_missed,
        cast(sum(case when kind = 'invented' then n_mentions else 0 end) as bigint) as n_invented,
        first(other_words order by n_mentions desc, other_words desc) filter (where kind = 'missed') as heard_as,
        first(other_words order by n_mentions desc, other_words desc) filter (where kind = 'invented') as invented_for
    from {{ ref('stg_term_outcomes') }}
    group by model_id, term
)

select
    models.model,
    terms.term,
    terms.n_said,
    terms.n_missed,
    {{ ratio('terms.n_missed', 'terms.n_said') }} as term_error_rate,
    terms.heard_as,
    terms.n_invented,
    terms.invented_for
from terms
inner join {{ ref('stg_models') }} as models using (model_id)
