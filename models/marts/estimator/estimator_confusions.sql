select
    estimator,
    layer,
    layer_size,
    model,
    task,
    split,
    actual_class,
    predicted_class,
    n_utterances,
    n_utterances / sum(n_utterances) over (
        partition by estimator, layer, model, task, split, actual_class
    ) as share_of_class
from {{ ref('stg_estimator_confusions') }}
