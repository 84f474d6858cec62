select * from {{ source('misheard_estimator', 'estimates') }}
