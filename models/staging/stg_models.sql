select * from {{ source('misheard_raw', 'models') }}
