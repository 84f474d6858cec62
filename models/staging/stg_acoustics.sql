select * from {{ source('misheard_raw', 'acoustics') }}
