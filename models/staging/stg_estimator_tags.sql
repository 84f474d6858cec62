select * from {{ source('estimator', 'tags') }}
