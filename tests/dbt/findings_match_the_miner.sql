-- The evidence is summed in NumPy and the subgroups in SQL, so each checks the other.
with learned as (
    select subgroup_id from {{ ref('int_effects') }}
    where ranges is not null
),

findings as (
    select * from {{ ref('findings') }}
    where subgroup_id not in (select learned.subgroup_id from learned)
),

gain_findings as (
    select * from {{ ref('gain_findings') }}
    where
        subgroup_id not in (select learned.subgroup_id from learned)
        and (model_from, model_to, metric) in (
            select (pairs.model_from, pairs.model_to, pairs.metric) from {{ ref('int_pairs') }} as pairs
            where pairs.is_same_cover
        )
),

compared as (
    select
        findings.model,
        findings.metric,
        findings.subgroup,
        findings.n_utterances = mined.n_utterances as is_same_size,
        findings.divergence - mined.divergence as difference,
        abs(mined.metric_value) + abs(mined.divergence) as magnitude
    from findings
    left join {{ ref('subgroup_performance') }} as mined using (model, metric, subgroup_id)
    union all
    select
        gain_findings.model_to as model,
        gain_findings.metric,
        gain_findings.subgroup,
        gain_findings.n_utterances = new.n_utterances as is_same_size,
        gain_findings.gain - (new.metric_value - old.metric_value) as difference,
        abs(new.metric_value) + abs(old.metric_value) as magnitude
    from gain_findings
    left join {{ ref('subgroup_performance') }} as old
        on
            gain_findings.model_from = old.model
            and gain_findings.metric = old.metric
            and gain_findings.subgroup_id = old.subgroup_id
    left join {{ ref('subgroup_performance') }} as new
        on
            gain_findings.model_to = new.model
            and gain_findings.metric = new.metric
            and gain_findings.subgroup_id = new.subgroup_id
)

select * from compared
where (is_same_size and abs(difference) <= 1e-9 * (1 + magnitude)) is not true
