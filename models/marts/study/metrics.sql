select
    metric,
    higher_is_better,
    kind != 'mean' as is_rate,
    kind = 'estimated_wer' as is_estimate,
    metric_id as metric_order
from {{ ref('stg_metrics') }}
order by metric_id
