select * from {{ source('misheard_raw', 'term_outcomes') }}
