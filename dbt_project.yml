name: misheard
profile: misheard
require-dbt-version: ">=1.12.0"

test-paths: [tests/dbt]
clean-targets: [target, logs]

flags:
  send_anonymous_usage_stats: false

vars:
  max_subgroups: 3000000

# macros/project/ has the `replaced_` materializations, and the schemas. Models in other folders get dbt's own.
models:
  misheard:
    +persist_docs: {relation: true, columns: true}
    ingest:
      +materialized: replaced_table
    staging:
      +materialized: replaced_view
    intermediate:
      +materialized: replaced_table
    marts:
      +materialized: replaced_view
      functions:
        +materialized: replaced_function

# They test Misheard's own code, so a project that has it as a package is spared them.
unit_tests:
  +enabled: "{{ (target.profile_name == 'misheard' and target.name == 'warehouse') | as_bool }}"
