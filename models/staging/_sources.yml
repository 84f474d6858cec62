sources:
  - name: misheard_raw
    schema: >-
      {{ target.schema ~ '_misheard_' if var('misheard', {}) | reject('eq', 'max_subgroups') | list }}raw
    description: >-
      Written by `misheard ingest`. Rows of the per-utterance tables are keyed by `utterance_index`, which
      counts from 0 and may change in a rebuild. Build your own models on the marts, not on these.
    tables:
      - {name: study, description: "One row: the settings, and the versions that read the files."}
      - {name: notes, description: "One row for each note on what ingest read, matched and left out."}
      - {name: models, description: "One row for each model, with the file or checkpoint that it came from."}
      - {name: metrics, description: "One row for each metric, with its kind and its class, slot or rank."}
      - {name: attributes, description: "One row for each attribute. A numeric one has `n_bins` or `edges`."}
      - name: utterances
        description: "One row for each utterance in the study: its id, speaker, truth and audio."
      - name: utterance_attributes
        description: One row for each utterance, with a column `attribute_<attribute_id>` for each attribute.
      - name: predictions
        description: "One row for each classifier and utterance: a ready outcome, or the labels."
      - name: transcripts
        description: "One row for each recogniser and utterance: the texts, error counts and alignment."
      - name: measurements
        description: >-
          One row for each model, utterance and metric whose terms ingest gives: a mean's number, or a numerator
          with its denominator as `weight`.
      - name: slot_pairs
        description: "For each model, how often a true slot of one type was paired with a predicted one of another."
      - name: term_outcomes
        description: "For each model and listed term, how often it was right, missed or invented, and as what."
      - name: acoustics
        description: "One row for each utterance, if the study has audio or durations: what was measured."
      - {name: left_out, description: "One row for each utterance that is not in the study, and why."}
      - {name: watch, description: "One row for each group that the study watches, with its own tolerance or NULL."}
  - name: misheard_estimator
    schema: >-
      {{ target.schema ~ '_misheard_' if var('misheard', {}) | reject('eq', 'max_subgroups') | list }}estimator
    description: Written by `misheard estimator`, and kept by every rebuild.
    tables:
      - {name: estimates, description: "For each estimator, model and utterance, the estimate and what it was made for."}
      - {name: tags, description: "For each task and utterance, the class that the default estimator predicts."}
      - {name: estimators, description: "One row for each estimator, with a hash of all that its estimates depend on."}
      - {name: confusions, description: "Counts of answers by true class, for probes and for the task heads (layer `output`)."}
      - {name: points, description: "For each task and sampled utterance, its place in a layer's t-SNE plot."}
