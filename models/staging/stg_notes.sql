select * from {{ source('raw', 'notes') }}
