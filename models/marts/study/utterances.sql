select
    {{ utterance_columns() }}
from {{ ref('stg_utterances') }}
