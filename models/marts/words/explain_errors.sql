{{ config(
    materialized='replaced_function',
    parameters=['of_model', 'of_subgroup := null', 'old_model := null']
) }}

-- None without a subgroup, where both sides take all.
with members as materialized (
    select everyone.utterance_index
    from {{ ref('stg_utterances') }} as everyone
    semi join {{ ref('subgroup_utterances') }}(of_subgroup) using (utterance_id)
),

-- The baseline is the old model on the same utterances, or else the same model on all of them.
sides as (
    select
        model_id,
        true as is_own,
        of_subgroup is null as takes_all
    from {{ ref('stg_models') }}
    where model = of_model
    union all
    select
        model_id,
        false as is_own,
        of_subgroup is null or old_model is null as takes_all
    from {{ ref('stg_models') }}
    where model = coalesce(old_model, of_model)
),

sizes as (
    select
        sides.is_own,
        sum(transcripts.reference_words) as n_words
    from {{ ref('stg_transcripts') }} as transcripts
    inner join sides using (model_id)
    where sides.takes_all or transcripts.utterance_index in (select members.utterance_index from members)
    group by all
),

causes as (
    select
        causes.*,
        sides.is_own,
        sides.takes_all
    from {{ ref('int_error_causes') }} as causes
    inner join sides using (model_id)
    qualify causes.phrase is null or bool_or(causes.is_significant) over (partition by causes.kind, causes.phrase)
),

errors as (
    select
        kind,
        phrase,
        error_kind,
        is_own,
        takes_all,
        unnest(utterance_indexes) as utterance_index,
        unnest(utterance_errors) as n_errors
    from causes
),

counts as (
    select
        errors.kind,
        errors.phrase,
        errors.is_own,
        errors.error_kind,
        sum(errors.n_errors) as n_errors,
        count(*) as n_utterances,
        {{ ratio('sum(errors.n_errors)', 'any_value(sizes.n_words)') }} as rate
    from errors
    inner join sizes using (is_own)
    where errors.takes_all or errors.utterance_index in (select members.utterance_index from members)
    group by errors.kind, errors.phrase, errors.is_own, errors.error_kind
)

select
    kind,
    phrase,
    arg_max(error_kind, (n_errors, is_own)) as error_kind,
    cast(sum(case when is_own then n_errors else 0 end) as bigint) as n_errors,
    cast(sum(case when is_own then n_utterances else 0 end) as bigint) as n_utterances,
    cast(sum(case when is_own then 0 else n_utterances end) as bigint) as baseline_utterances,
    sum(case when is_own then rate else 0 end) as error_rate,
    sum(case when is_own then 0 else rate end) as baseline_rate,
    sum(case when is_own then rate else -rate end) as difference
from counts
group by kind, phrase
order by abs(difference) desc, kind asc, phrase asc
