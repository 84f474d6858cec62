select * from {{ source('misheard_raw', 'slot_pairs') }}
