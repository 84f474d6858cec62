with causes as (
    select
        *,
        sum(case when phrase is null then n_errors else 0 end) over (partition by model_id) as all_errors
    from {{ ref('int_error_causes') }}
)

select
    models.model,
    causes.phrase,
    causes.kind,
    causes.n_errors,
    {{ ratio('causes.n_errors', 'causes.all_errors') }} as error_share,
    causes.n_times,
    causes.expected_times,
    len(causes.utterance_indexes) as n_utterances,
    causes.n_speakers,
    causes.p_adjusted,
    causes.is_significant,
    causes.example as confused_with,
    causes.error_kind
from causes
inner join {{ ref('stg_models') }} as models using (model_id)
where causes.p_adjusted is not null
order by causes.model_id asc, causes.is_significant desc, causes.n_errors desc, causes.phrase asc, causes.kind asc
