with covers as (
    select
        model_id,
        min(cover_series_id) as test_set_id
    from {{ ref('int_series') }}
    group by model_id
)

select
    models.model,
    models.source as model_source,
    models.revision,
    models.model_id as model_order,
    models.release_order,
    covers.test_set_id
from {{ ref('stg_models') }} as models
left join covers using (model_id)
order by models.model_id
