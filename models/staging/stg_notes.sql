select * from {{ source('misheard_raw', 'notes') }}
