models:
  - name: term_performance
    description: >-
      One row for each recogniser and entry of the study's `terms`.

          select term, n_said, n_missed, heard_as from term_performance
          where model = 'old' order by n_missed desc limit 10
    data_tests:
      - unique_key: {arguments: {columns: [model, term]}}
    columns:
      - {name: model, description: "{{ doc('model') }}"}
      - {name: term, description: "As listed. Of entries that normalise alike, the first."}
      - {name: n_said, description: Its mentions in the references.}
      - {name: n_missed, description: Those with a word error.}
      - {name: term_error_rate, description: n_missed / n_said.}
      - {name: heard_as, description: What the model wrote most often in its place. Empty where that is nothing.}
      - {name: n_invented, description: Times that the model wrote it where it was not said.}
      - {name: invented_for, description: What was said there most often.}
