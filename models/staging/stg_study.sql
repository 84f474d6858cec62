select * from {{ source('misheard_raw', 'study') }}
