select * from {{ source('misheard_raw', 'metrics') }}
