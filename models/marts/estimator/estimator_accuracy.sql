with classes as (
    select
        estimator,
        layer,
        layer_size,
        model,
        task,
        split,
        actual_class,
        sum(n_utterances) as n_in_class,
        sum(case when predicted_class = actual_class then n_utterances else 0 end) as n_right
    from {{ ref('stg_estimator_confusions') }}
    group by all
)

select
    estimator,
    layer,
    layer_size,
    layer != 'output' as is_probe,
    model,
    task,
    split,
    sum(n_right) / sum(n_in_class) as accuracy,
    max(n_in_class) / sum(n_in_class) as chance,
    count(*) as n_classes,
    cast(sum(n_in_class) as bigint) as n_utterances
from classes
group by all
