name: misheard
profile: misheard
require-dbt-version: ">=1.11.0"

test-paths: [tests/dbt]
clean-targets: [target, logs]

flags:
  send_anonymous_usage_stats: false

vars:
  max_subgroups: 3000000

# macros/create_or_replace.sql has the two `replaced_` materializations. Models in other folders get dbt's own.
models:
  misheard:
    # Descriptions become comments in the file, where any SQL client can read them.
    +persist_docs: {relation: true, columns: true}
    staging:
      +schema: staging
      +materialized: replaced_view
      +persist_docs: {}
    intermediate:
      +schema: intermediate
      +materialized: replaced_table
      +persist_docs: {}
      statistics:
        int_statistics: {+materialized: table} # a Python model
    marts:
      study: {+materialized: replaced_view}
      subgroups: {+materialized: replaced_view}
      shapley: {+materialized: replaced_view}
      findings: {+materialized: replaced_view}
      transcripts: {+materialized: replaced_view}
      estimator: {+materialized: replaced_view}
      functions:
        +materialized: table_function
        +persist_docs: {}
