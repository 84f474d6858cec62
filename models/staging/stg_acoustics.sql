select * from {{ source('raw', 'acoustics') }}
