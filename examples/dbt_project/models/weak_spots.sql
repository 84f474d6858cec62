select model, subgroup, metric_value, divergence
from {{ ref('misheard', 'findings') }}
where is_significant
