select * from {{ source('estimator', 'confusions') }}
