with kinds as (
    select
        *,
        sum(n_errors) over (partition by model_id) as all_errors
    from {{ ref('int_error_causes') }}
    where phrase is null
)

select
    models.model,
    kinds.kind,
    len(kinds.utterance_indexes) as n_utterances,
    kinds.n_errors,
    {{ ratio('kinds.n_errors', 'kinds.all_errors') }} as error_share,
    kinds.example,
    kinds.example_share,
    kinds.written_over
from kinds
inner join {{ ref('stg_models') }} as models using (model_id)
order by kinds.model_id asc, kinds.n_errors desc, kinds.kind asc
