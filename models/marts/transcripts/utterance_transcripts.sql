with transcripts as (
    select
        *,
        substitutions + deletions + insertions as word_errors
    from {{ ref('stg_transcripts') }}
)

select
    models.model,
    utterances.utterance_id,
    utterances.reference,
    transcripts.hypothesis,
    coalesce(transcripts.scored_reference, utterances.normalized_reference) as normalized_reference,
    transcripts.normalized_hypothesis,
    transcripts.reference_words,
    transcripts.hypothesis_words,
    transcripts.substitutions,
    transcripts.deletions,
    transcripts.insertions,
    transcripts.word_errors,
    {{ ratio('transcripts.word_errors', 'transcripts.reference_words') }} as wer,
    transcripts.reference_characters,
    transcripts.character_errors,
    transcripts.alignment,
    transcripts.is_empty,
    transcripts.is_runaway,
    transcripts.confidence
from transcripts
inner join {{ ref('stg_models') }} as models using (model_id)
inner join {{ ref('stg_utterances') }} as utterances using (utterance_index)
