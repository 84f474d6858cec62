{# What the marts show of a row of stg_utterances. #}
{% macro utterance_columns() -%}
    utterance_id,
    speaker,
    split as study_split,
    array_to_string(labels, ' | ') as label,
    reference,
    audio_path,
    audio_start,
    audio_end,
    audio_channel,
    recording,
    prompt
{%- endmacro %}
