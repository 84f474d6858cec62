{{ config(tags=['columns_vary']) }}

select * from {{ source('misheard_raw', 'utterance_attributes') }}
