select * from {{ source('raw', 'utterance_attributes') }}
