select * from {{ source('raw', 'predictions') }}
