select * from {{ source('raw', 'transcripts') }}
