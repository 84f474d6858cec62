select * from {{ source('misheard_raw', 'left_out') }}
