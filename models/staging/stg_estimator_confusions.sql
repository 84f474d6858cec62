select * from {{ source('misheard_estimator', 'confusions') }}
