select * from {{ source('raw', 'study') }}
