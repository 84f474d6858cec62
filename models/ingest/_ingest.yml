# These two take the place of `misheard ingest` in a project whose var `misheard` holds a study.
models:
  - name: study_settings
    description: One row, with the study and the relation of each model of yours that it names.
  - name: raw_tables
    description: Reads those models, scores them, and writes the sources that the staging models read.
    config:
      enabled: "{{ (var('misheard', {}) | reject('eq', 'max_subgroups') | list | length > 0) | as_bool }}"
      post_hook: select error(refusal) from {{ this }} where refusal is not null
