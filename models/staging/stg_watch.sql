select * from {{ source('misheard_raw', 'watch') }}
