select * from {{ source('misheard_raw', 'attributes') }}
