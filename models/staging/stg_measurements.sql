select * from {{ source('misheard_raw', 'measurements') }}
