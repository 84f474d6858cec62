{#
    Fails unless the stored macro `release_check` passes the new model. Its rows are the groups that stand in
    the way. It reads nothing of the model or source that it is listed under. docs/dbt.md has an example.
#}
{% test release_gate(model, old, new, tolerance=0.01, metric=none, allow_inconclusive=false, require='all') %}
    with settings as (
        select
            '{{ old | replace("'", "''") }}' as old_model,
            '{{ new | replace("'", "''") }}' as new_model,
            try_cast('{{ tolerance | replace("'", "''") }}' as double) as tolerance,
            '{{ require | replace("'", "''") }}' as required,
            -- From `env_var` it comes as text, and the text "false" is true to Jinja.
            {{ allow_inconclusive | string | lower == 'true' }} as allows_inconclusive,
            {% if metric is none %}null{% else %}'{{ metric | replace("'", "''") }}'{% endif %} as metric
    ),

    verdicts as (
        select *
        from {{ ref('misheard', 'release_check') }}(
            (select old_model from settings),
            (select new_model from settings),
            tolerance := (select tolerance from settings),
            of_metric := (select metric from settings),
            require := (select required from settings)
        )
    ),

    mistakes as (
        select
            case
                when metrics.metric is null then 'nothing to compare: check old, new and metric'
                -- A tolerance of 2 that was meant as 2 points would pass anything.
                when (tolerance >= 0 and tolerance < if(metrics.is_rate, 1, 1e308)) is not true
                    then 'tolerance must be 0 or more, and for a rate a fraction: 0.01 is one point'
            end as verdict
        from settings
        left join {{ ref('misheard', 'metrics') }} as metrics
            on metrics.metric in (select verdicts.metric from verdicts)
    )

    select * exclude (overall_verdict) from verdicts
    where
        verdict = overall_verdict
        and verdict != 'pass'
        and not (verdict = 'inconclusive' and (select allows_inconclusive from settings))
    union all by name
    select verdict from mistakes
    where verdict is not null
{% endtest %}
