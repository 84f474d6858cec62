select * from {{ source('misheard_raw', 'predictions') }}
