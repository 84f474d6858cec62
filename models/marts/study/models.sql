select
    model,
    source as model_source,
    revision,
    model_id as model_order,
    release_order
from {{ ref('stg_models') }}
order by model_id
