select * from {{ source('raw', 'utterances') }}
