select
    models.model,
    utterances.utterance_id,
    array_to_string(utterances.labels, ' | ') as label,
    array_to_string(predictions.predicted_labels, ' | ') as predicted_label,
    predictions.confidence
from {{ ref('stg_predictions') }} as predictions
inner join {{ ref('stg_models') }} as models using (model_id)
inner join {{ ref('stg_utterances') }} as utterances using (utterance_index)
