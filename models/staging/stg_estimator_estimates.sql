select * from {{ source('estimator', 'estimates') }}
