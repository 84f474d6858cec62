select * from {{ source('raw', 'measurements') }}
