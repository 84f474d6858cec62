{{ config(parameters=['of_model', 'of_subgroup', 'top := 20']) }}

with members as materialized (
    select
        utterance_id,
        true as is_member
    from {{ ref('subgroup_utterances') }}(of_subgroup)
),

texts as materialized (
    select
        members.is_member,
        transcripts.alignment,
        transcripts.normalized_reference as said,
        transcripts.normalized_hypothesis as heard
    from {{ ref('utterance_transcripts') }} as transcripts
    left join members using (utterance_id)
    where transcripts.model = of_model and transcripts.alignment != ''
),

-- A classifier's label is treated as one word.
labels as materialized (
    select
        members.is_member,
        predictions.label,
        predictions.predicted_label
    from {{ ref('utterance_predictions') }} as predictions
    left join members using (utterance_id)
    where predictions.model = of_model and predictions.label is not null and predictions.predicted_label is not null
),

-- Not from word_alignments, which spends most of its time on the words that are right.
errors as (
    select
        is_member,
        unnest({{ marked_words('said', 'S', 'I') }}) as reference_word,
        unnest({{ marked_words('heard', 'S', 'D') }}) as hypothesis_word
    from texts
    where contains(alignment, 'S')
    union all by name
    select
        is_member,
        unnest({{ marked_words('said', 'D', 'I') }}) as reference_word
    from texts
    where contains(alignment, 'D')
    union all by name
    select
        is_member,
        unnest({{ marked_words('heard', 'I', 'D') }}) as hypothesis_word
    from texts
    where contains(alignment, 'I')
    union all by name
    select
        is_member,
        label as reference_word,
        predicted_label as hypothesis_word
    from labels
    where label != predicted_label
),

mistakes as (
    select
        case
            when reference_word is null then 'insertion'
            when hypothesis_word is null then 'deletion'
            else 'substitution'
        end as operation,
        reference_word,
        hypothesis_word,
        count(is_member) as n_in_subgroup,
        count(*) - count(is_member) as n_in_rest
    from errors
    group by reference_word, hypothesis_word
    having n_in_subgroup > 0
    order by n_in_subgroup desc, n_in_rest asc, reference_word asc, hypothesis_word asc
    limit top
),

words as (
    select
        is_member,
        unnest(string_split(said, ' ')) as reference_word
    from texts
    where said != ''
    union all
    select
        is_member,
        label as reference_word
    from labels
),

times_said as (
    select
        reference_word,
        count(is_member) as in_subgroup,
        count(*) - count(is_member) as in_rest
    from words
    group by reference_word
),

-- A word can go wrong each time it is said. An insertion, which has no reference word, can follow any word.
chances as (
    select
        reference_word,
        sum(in_subgroup) as in_subgroup,
        sum(in_rest) as in_rest
    from times_said
    group by rollup (reference_word)
)

select
    mistakes.*,
    {{ ratio('mistakes.n_in_subgroup', 'chances.in_subgroup') }} as rate_in_subgroup,
    {{ ratio('mistakes.n_in_rest', 'chances.in_rest') }} as rate_in_rest
from mistakes
inner join chances on mistakes.reference_word is not distinct from chances.reference_word
order by
    mistakes.n_in_subgroup desc, mistakes.n_in_rest asc, mistakes.reference_word asc, mistakes.hypothesis_word asc
