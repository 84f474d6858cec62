select * from {{ source('misheard_raw', 'utterances') }}
