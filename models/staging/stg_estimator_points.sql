select * from {{ source('misheard_estimator', 'points') }}
