# A team's own dbt project, with Misheard as a package. In this folder: dbt deps && dbt build
name: analytics
profile: analytics

flags:
  send_anonymous_usage_stats: false

vars:
  # A study, as in docs/study.md. Each `table` is a model of this project.
  misheard:
    utterances: {table: utterances, id: id, speaker: voice, reference: reference}
    predictions: {table: transcripts, model: system, id: id, hypothesis: hypothesis}
    attributes: [accent, timbre, pace, noise, channel]

models:
  analytics:
    +materialized: table
