select
    'wav2vec2' as system,
    id,
    coalesce(hypothesis, '') as hypothesis
from read_csv('../demo/wav2vec2.csv')
union all
select
    'whisper' as system,
    id,
    coalesce(hypothesis, '') as hypothesis
from read_csv('../demo/whisper.csv')
