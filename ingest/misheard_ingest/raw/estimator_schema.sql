-- What the WER estimator writes. A rebuild keeps these tables, so they are keyed by name, not by position.
-- models/marts/estimator/_sources.yml describes each table.
create schema if not exists estimator;

-- The metric estimated_wer reads the rows whose estimator is 'default'. The others are the paper's networks.
create table if not exists estimator.estimates (
    estimator varchar,
    model varchar,
    utterance_id varchar,
    split varchar,
    estimated_wer double,
    expected_errors double,
    expected_words double,
    interval_low double,
    interval_high double,
    hypothesis_md5 varchar,
    audio_error varchar,
    out_of_depth varchar
);

create table if not exists estimator.tags (
    task varchar,
    utterance_id varchar,
    tag varchar
);

create table if not exists estimator.estimators (
    estimator varchar,
    family varchar,
    inputs varchar,
    tasks varchar,
    n_tasks integer,
    epochs integer,
    best_epoch integer,
    signature varchar
);

create table if not exists estimator.confusions (
    estimator varchar,
    layer varchar,
    layer_size integer,
    model varchar,
    task varchar,
    split varchar,
    actual_class varchar,
    predicted_class varchar,
    n_utterances bigint
);

create table if not exists estimator.points (
    estimator varchar,
    layer varchar,
    model varchar,
    utterance_id varchar,
    task varchar,
    actual_class varchar,
    x double,
    y double
);
