{{ config(materialized='replaced_table') }}

with study as (
    select * from {{ ref('stg_study') }}
),

utterances as (
    select * from {{ ref('stg_utterances') }}
),

attributes as (
    select * from {{ ref('int_attributes') }}
),

speakers as (
    select
        count(distinct speaker) as n_speakers,
        count(*) - count(speaker) as n_unknown
    from utterances
),

outputs as (
    select
        model_id,
        count(*) filter (where is_empty and reference_words > 0) as n_empty,
        count(*) filter (where is_runaway) as n_runaway
    from {{ ref('stg_transcripts') }}
    group by model_id
    union all
    select
        model_id,
        count(*) filter (where list_count(predicted_labels) = 0) as n_empty,
        0 as n_runaway
    from {{ ref('stg_predictions') }}
    group by model_id
),

notes as (
    select * from {{ ref('stg_notes') }}
),

-- Absent predictions are stored as empty ones, and have a line of their own.
model_outputs as (
    select
        outputs.model_id,
        outputs.n_runaway,
        models.model,
        cast(outputs.n_empty - coalesce(notes.n, 0) as bigint) as n_empty,
        -- Every model misses a brief "yes" now and then. Such a turn is some deletions, and no failed output.
        exists(
            select 1 from {{ ref('stg_notes') }} as about_turns
            where about_turns.topic = 'scoring' and about_turns.subject = 'recordings'
        ) as are_turns
    from outputs
    inner join {{ ref('stg_models') }} as models using (model_id)
    left join notes on notes.topic = 'missing' and models.model = notes.subject
),

-- Each kind of line reads best as one row. -- noqa: disable=LT02,LT09
lines (section, position, topic, subject, n, is_caveat, note) as (
    select 1, note_id, topic, subject, n, is_caveat, note
    from notes

    union all
    select 2, 1, 'speakers', 'speakers', n_speakers, n_speakers < 30, case
        when n_speakers = 0
            then 'none named, so utterances are treated as independent; '
                || 'if people speak more than once, every interval is too narrow'
        when n_speakers = 1 then 'only one, so nothing can be said of other speakers'
        when n_speakers < 30 then format('only {}, so all but the largest effects stay unsettled', n_speakers)
        else format('{:,}, treated as independent', n_speakers)
    end
    from speakers

    union all
    select 2, 2, 'speakers', 'speakers', n_unknown, true,
        format('unknown for {}; each counts as a speaker of its own', {{ counted('n_unknown', 'utterance') }})
    from speakers
    where n_speakers > 0 and n_unknown > 0

    union all
    select 3, 1, 'scoring', 'transcripts', null, false, format('normalised as {} ({})', normalizer, normalizer_version)
    from study
    where normalizer is not null

    union all
    select 3, 2, 'empty', 'references', count(*), true,
        format('{} with no words; any output there is insertions', {{ counted('count(*)', 'reference') }})
    from utterances
    where normalized_reference = ''
    having count(*) > 0

    union all
    select 4, model_id, 'empty', model, n_empty, true, {{ counted('n_empty', 'empty output') }} || ', scored as wrong'
    from model_outputs
    where n_empty > 0 and not are_turns

    union all
    select 5, model_id, 'runaway', model, n_runaway, true,
        {{ counted('n_runaway', 'runaway output') }} || ', counted in full'
    from model_outputs
    where n_runaway > 0

    union all
    select 6, series_id, 'missing', model, n_utterances - denominator, true,
        format('{} leaves out {}', metric, {{ counted('cast(n_utterances - denominator as bigint)', 'empty cell') }})
    from {{ ref('int_series') }}
    where kind = 'mean' and denominator < n_utterances

    union all
    select 7, attribute_id, 'missing', attribute, n_missing, false,
        {{ counted('n_missing', 'missing value') }} || ', kept as the group (missing)'
    from attributes
    where n_missing > 0 and left_out_because is null

    union all
    select 8, attribute_id, 'left out', attribute, null, true, 'attribute left out: ' || left_out_because
    from attributes
    where left_out_because is not null and origin != 'watched'

    union all
    select 9, attribute_id, 'estimate', attribute, null, true, 'predicted by the estimator, not known'
    from attributes
    where origin = 'predicted'
)

select
    cast(row_number() over (order by section, position) as integer) as line,
    topic,
    subject,
    cast(n as bigint) as n,
    is_caveat,
    note
from lines
order by line
