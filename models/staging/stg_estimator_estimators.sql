select * from {{ source('misheard_estimator', 'estimators') }}
