select * from {{ source('misheard_raw', 'utterance_attributes') }}
