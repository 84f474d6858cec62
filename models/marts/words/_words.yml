models:
  - name: error_kinds
    description: >-
      One row for each recogniser and kind of error. A model's rows add up to its word errors. An utterance
      can have several kinds.
      `kind`: runaway, non_speech, empty, language, cut_off, punctuation, numbers, spelling or ordinary.

          select kind, n_errors, error_share from error_kinds where model = 'old'
    data_tests:
      - unique_key: {arguments: {columns: [model, kind]}}
    columns:
      - {name: model, description: "{{ doc('model') }}"}
      - {name: kind, description: "{{ doc('kind') }}"}
      - {name: n_utterances, description: "{{ doc('n_utterances') }}"}
      - {name: n_errors, description: "The model's word errors of this kind, or in this phrase."}
      - {name: error_share, description: "{{ doc('error_share') }}"}
      - {name: example, description: "For non_speech and punctuation, the words that make most errors."}
      - {name: example_share, description: Their share of this kind's errors.}
      - name: written_over
        description: "For non_speech, what the references mostly have: fillers, laughter, noise or silence."

  - name: word_findings
    description: >-
      One row for each recogniser and word or phrase that it misses or invents far more than is expected.
      Runaways are left out. Rows can share errors: a substitution both misses a word and invents one.
      `kind`: missed (said, and not written) or invented (written, and not said).

          select phrase, kind, n_errors from word_findings where model = 'old' and is_significant
    data_tests:
      - unique_key: {arguments: {columns: [model, phrase, kind]}}
    columns:
      - {name: model, description: "{{ doc('model') }}"}
      - {name: phrase, description: "One to ten words, normalised. NULL in a row for a kind of error."}
      - {name: kind, description: "{{ doc('kind') }}"}
      - {name: n_errors, description: "The model's word errors of this kind, or in this phrase."}
      - {name: error_share, description: "{{ doc('error_share') }}"}
      - {name: n_times, description: How often all of it is wrong.}
      - {name: expected_times, description: How often it would be if it were like other words.}
      - {name: n_utterances, description: "{{ doc('n_utterances') }}"}
      - {name: n_speakers, description: "{{ doc('n_speakers') }}"}
      - {name: p_adjusted, description: "{{ doc('p_adjusted') }}"}
      - {name: is_significant, description: "{{ doc('is_significant') }}"}
      - {name: confused_with, description: "For one word, the word in its place over half the time, if any."}
      - {name: error_kind, description: "The kind in error_kinds that most of the phrase's errors have."}

  - name: suspect_references
    description: >-
      One row for each reference, the likeliest to be wrong first. Empty without two recognisers.

          select utterance_id, reference, suggestion from suspect_references limit 10
    data_tests:
      - unique_key: {arguments: {columns: [utterance_id]}}
    columns:
      - {name: utterance_id, description: "{{ doc('utterance_id') }}"}
      - name: suspicion
        description: "From 0 to 1: roughly the chance of a wrong word, if one reference in twenty has one."
      - {name: is_suspect, description: True where suspicion is over 0.25.}
      - {name: reference, description: "{{ doc('reference') }}"}
      - name: normalized_reference
        description: "The reference as it was scored: normalised, with sclite alternatives settled."
      - {name: suggestion, description: "That text, corrected as the models agree. NULL without a likely correction."}
      - {name: n_models_agreeing, description: The models that make the likeliest correction.}

  - name: explain_errors
    description: >-
      explain_errors(of_model, of_subgroup := null, old_model := null): one row for each kind of error and
      confirmed phrase, with its part of a subgroup's gap in WER, or of the change from an old model. The rows
      without a phrase add up to the whole.
      `kind`: as in error_kinds or, with a phrase, as in word_findings.

          from explain_errors('new', old_model := 'old')
    columns:
      - {name: kind, description: "{{ doc('kind') }}"}
      - {name: phrase, description: "One to ten words, normalised. NULL in a row for a kind of error."}
      - {name: error_kind, description: "The kind in error_kinds that most of the phrase's errors have."}
      - {name: n_errors, description: "The model's word errors of this kind, or in this phrase."}
      - {name: n_utterances, description: "{{ doc('n_utterances') }}"}
      - name: baseline_utterances
        description: "The same in the baseline: the old model in the subgroup, or else this one overall."
      - {name: error_rate, description: n_errors for each reference word.}
      - {name: baseline_rate, description: The same in the baseline.}
      - {name: difference, description: "{{ doc('difference') }}"}

  - name: without_suspects
    description: >-
      without_suspects(of_model, of_subgroup := null, old_model := null, of_metric := null): one row, with a
      subgroup's divergence, or the gain from an old model, with and without the suspect references.

          from without_suspects('old', 'noise=noisy')
    columns:
      - {name: n_suspects, description: Suspect references in the subgroup.}
      - {name: difference, description: "{{ doc('difference') }}"}
      - {name: difference_without, description: The same on the other utterances. NULL if none is left.}
      - name: would_change
        description: >-
          True where a clear difference goes, halves or reverses, or one appears. Clear means that a plain 95%
          interval across speakers excludes 0.
