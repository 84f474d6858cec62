select * from {{ source('estimator', 'estimators') }}
