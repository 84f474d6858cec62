select
    utterances.utterance_id,
    suspects.suspicion,
    suspects.is_suspect,
    utterances.reference,
    utterances.normalized_reference,
    suspects.suggestion,
    suspects.n_models_agreeing
from {{ ref('int_suspects') }} as suspects
inner join {{ ref('stg_utterances') }} as utterances using (utterance_index)
order by suspects.suspicion desc, utterances.utterance_id asc
