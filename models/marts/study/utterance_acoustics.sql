select
    utterances.utterance_id,
    acoustics.* exclude (utterance_index)
from {{ ref('stg_acoustics') }} as acoustics
inner join {{ ref('stg_utterances') }} as utterances using (utterance_index)
