with predictions as (
    select
        predictions.model_id,
        utterances.labels,
        predictions.predicted_labels,
        count(*) as n
    from {{ ref('stg_predictions') }} as predictions
    inner join {{ ref('stg_utterances') }} as utterances using (utterance_index)
    where predictions.is_correct is null
    group by all
),

-- A warehouse that was upgraded has no settings, and so no names for its label columns.
label_columns as (
    select json_extract_string(settings, '$.utterances.label[*]') as names
    from {{ ref('stg_study') }}
),

-- A label column may hold a set, as "book | greet".
sets as (
    select
        predictions.model_id,
        coalesce(label_columns.names[places.place], 'label ' || places.place) as field,
        len(predictions.labels) = 1 as is_whole,
        string_split(nullif(predictions.labels[places.place], ''), ' | ') as truth,
        string_split(nullif(predictions.predicted_labels[places.place], ''), ' | ') as guess,
        predictions.n
    from predictions
    cross join label_columns
    cross join unnest(generate_series(1, len(predictions.labels))) as places (place)
    union all
    select
        predictions.model_id,
        coalesce(nullif(array_to_string(label_columns.names, ' | '), ''), 'label') as field,
        true as is_whole,
        [array_to_string(predictions.labels, ' | ')] as truth,
        [nullif(array_to_string(predictions.predicted_labels, ' | '), '')] as guess,
        predictions.n
    from predictions
    cross join label_columns
    where len(predictions.labels) > 1
),

-- Each missed class stands beside one that was wrongly predicted, as far as they go.
label_pairs as (
    select
        model_id,
        case when is_whole then 'label' else 'part' end as kind,
        field,
        coalesce(list_intersect(truth, guess), []) as hits,
        unnest(hits || coalesce(list_filter(truth, lambda c: c not in hits), [])) as true_class,
        unnest(hits || coalesce(list_filter(guess, lambda c: c not in hits), [])) as predicted_class,
        n
    from sets
),

pairs as (
    select
        model_id,
        kind,
        field,
        true_class,
        predicted_class,
        coalesce(true_class = predicted_class, false) as is_correct,
        sum(n) as n
    from label_pairs
    group by all
    union all
    select
        model_id,
        'slot' as kind,
        'slot type' as field,
        true_type as true_class,
        predicted_type as predicted_class,
        is_correct,
        n_slots as n
    from {{ ref('stg_slot_pairs') }}
),

sides as (
    select
        *,
        unnest([true_class, predicted_class]) as class,
        unnest([true, false]) as is_truth
    from pairs
),

classes as (
    select
        model_id,
        kind,
        field,
        class,
        cast(sum(case when is_truth then n else 0 end) as bigint) as n_true,
        cast(sum(case when is_truth then 0 else n end) as bigint) as n_predicted,
        cast(sum(case when is_truth and is_correct then n else 0 end) as bigint) as n_correct,
        first(
            case when predicted_class = class then '(another value)' else coalesce(predicted_class, '(nothing)') end
            order by n desc, predicted_class asc
        ) filter (where is_truth and not is_correct) as mistaken_for,
        cast(max(case when is_truth and not is_correct then n else 0 end) as bigint) as n_mistaken_for
    from sides
    where class is not null
    group by model_id, kind, field, class
)

select
    models.model,
    classes.kind,
    classes.field,
    classes.class,
    classes.n_true,
    classes.n_predicted,
    classes.n_correct,
    {{ ratio('classes.n_correct', 'classes.n_predicted') }} as precision,
    {{ ratio('classes.n_correct', 'classes.n_true') }} as recall,
    2 * classes.n_correct / (classes.n_true + classes.n_predicted) as f1,
    avg(f1) over (partition by classes.model_id, classes.kind, classes.field) as macro_f1,
    classes.mistaken_for,
    classes.n_mistaken_for
from classes
inner join {{ ref('stg_models') }} as models using (model_id)
