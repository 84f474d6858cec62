select * from {{ source('estimator', 'points') }}
