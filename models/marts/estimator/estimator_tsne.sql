with points as (
    select * from {{ ref('stg_estimator_points') }}
),

utterances as (
    select * from {{ ref('stg_utterances') }}
),

acoustics as (
    select * from {{ ref('stg_acoustics') }}
)

select
    points.estimator,
    points.layer,
    points.model,
    points.utterance_id,
    points.task,
    points.actual_class,
    points.x,
    points.y,
    acoustics.total_duration,
    cast(floor(acoustics.total_duration) as integer) as duration_from,
    duration_from + 1 as duration_to
from points
inner join utterances using (utterance_id)
left join acoustics using (utterance_index)
