select * from {{ source('misheard_raw', 'transcripts') }}
