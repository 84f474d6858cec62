-- What ingest writes. models/staging/_sources.yml describes each table.
-- raw.utterance_attributes is not here: its columns depend on the study.
create schema if not exists raw;

create table raw.study (
    schema_version integer,
    study_file varchar,
    ingested_at timestamp,
    min_support double,
    min_count bigint,
    max_length integer,
    redundancy_threshold double,
    missing_predictions varchar,
    normalizer varchar,
    normalizer_version varchar,
    has_speakers boolean,
    referenced_share double,
    misheard_version varchar,
    library_versions varchar,
    settings varchar
);

create table raw.notes (
    note_id integer,
    topic varchar,
    subject varchar,
    n bigint,
    is_caveat boolean,
    note varchar
);

create table raw.models (model_id integer, model varchar, source varchar, revision varchar, release_order integer);

create table raw.metrics (
    metric_id integer,
    metric varchar,
    kind varchar,
    higher_is_better boolean,
    target_label varchar,
    slot integer,
    top_n integer
);

create table raw.attributes (
    attribute_id integer,
    attribute varchar,
    origin varchar,
    n_bins integer,
    edges double[]
);

create table raw.utterances (
    utterance_index integer,
    utterance_id varchar,
    speaker varchar,
    recording varchar,
    prompt varchar,
    split varchar,
    labels varchar[],
    reference varchar,
    normalized_reference varchar,
    audio_path varchar,
    audio_start double,
    audio_end double,
    audio_channel integer
);

create table raw.predictions (
    model_id integer,
    utterance_index integer,
    is_correct boolean,
    predicted_labels varchar[],
    ranked_labels varchar[],
    confidence double
);

create table raw.transcripts (
    model_id integer,
    utterance_index integer,
    hypothesis varchar,
    normalized_hypothesis varchar,
    scored_reference varchar,
    reference_words integer,
    hypothesis_words integer,
    substitutions integer,
    deletions integer,
    insertions integer,
    reference_characters integer,
    character_errors integer,
    alignment varchar,
    is_empty boolean,
    is_runaway boolean,
    confidence double
);

create table raw.measurements (
    model_id integer,
    metric_id integer,
    utterance_index integer,
    measurement double,
    weight double
);

create table raw.slot_pairs (
    model_id integer,
    true_type varchar,
    predicted_type varchar,
    is_correct boolean,
    n_slots bigint
);

create table raw.term_outcomes (model_id integer, term varchar, kind varchar, other_words varchar, n_mentions bigint);

create table raw.acoustics (
    utterance_index integer,
    audio_error varchar,
    total_duration double,
    total_silence double,
    trimmed_duration double,
    n_pauses integer,
    pause_duration double,
    snr_db double,
    loudness_db double,
    clipping_share double,
    bandwidth_hz double,
    median_pitch_hz double,
    sample_rate integer,
    channels integer
);

create table raw.left_out (utterance_id varchar, reason varchar);

create table raw.watch (watch_id integer, subgroup varchar, tolerance double);
