select * from {{ source('raw', 'left_out') }}
