select * from {{ source('misheard_estimator', 'tags') }}
