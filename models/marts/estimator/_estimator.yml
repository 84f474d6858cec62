models:
  - name: wer_estimates
    description: >-
      One row for each estimator, model and utterance: the WER predicted from the audio and the hypothesis alone,
      beside the true one where there is a reference. For a group of utterances, divide the sum of expected_errors
      by the sum of expected_words; an average of estimated_wer is not a pooled rate.
    data_tests:
      - unique_key: {arguments: {columns: [estimator, model, utterance_id]}}
    columns:
      - &estimator
        name: estimator
        description: >-
          `default`, or one of the paper's networks: `paper`, `paper-text` or `paper-signal`, followed by `+task`
          for each extra task, or by `-ensemble` for their average.
      - &model {name: model, description: "{{ doc('model') }}"}
      - &utterance_id {name: utterance_id, description: "{{ doc('utterance_id') }}"}
      - &split
        name: split
        description: >-
          The estimator's own split, which may differ from study_split.
          `train` or `dev` where the estimator learnt from this audio, `test` where it was held out, and `new`
          elsewhere. The default estimator answers train and dev out of fold; the paper's networks do not.
      - name: estimated_wer
        description: The utterance's median predicted WER, as a fraction. The cap of 1.5 means that or more.
      - name: interval_low
        description: Lower end of the 90% prediction interval of capped_actual_wer. NULL for the paper's networks.
      - name: interval_high
        description: Upper end of the 90% prediction interval of capped_actual_wer. NULL for the paper's networks.
      - {name: expected_errors, description: "The expected number of word errors, with no cap."}
      - &expected_words {name: expected_words, description: The expected number of words in the reference.}
      - {name: actual_wer, description: "The true WER, with no cap. NULL where the reference is absent or empty."}
      - {name: capped_actual_wer, description: "The true WER, at most 1.5: what estimated_wer aims at."}
      - {name: word_errors, description: "Substitutions, deletions and insertions."}
      - {name: reference_words, description: Words in the normalised reference.}
      - {name: audio_error, description: "Why the audio could not be read, or NULL."}
      - name: out_of_depth
        description: Why this model's estimates are not to be trusted until references correct them, or NULL.

  - name: estimator_performance
    description: >-
      One row for each estimator, model and split that has references: how close the estimates come.
      With the task heads' rows of estimator_accuracy, this is Table 5 of Elloumi et al. (2018).
    data_tests:
      - unique_key: {arguments: {columns: [estimator, model, split]}}
    columns:
      - *estimator
      - *model
      - *split
      - name: family
        description: "What was trained and saved together: `default`, `paper`, `paper-text` or `paper-signal`."
      - {name: inputs, description: "What the estimator reads: `text`, `signal` or `both`."}
      - {name: tasks, description: "The columns that it also predicts, joined by commas. NULL for an ensemble."}
      - {name: n_tasks, description: How many columns it also predicts. NULL for an ensemble.}
      - {name: epochs, description: "For one of the paper's networks, the epochs it was trained for."}
      - {name: best_epoch, description: "For one of the paper's networks, the epoch kept: the best on dev."}
      - &n_utterances {name: n_utterances, description: "{{ doc('n_utterances') }}"}
      - {name: mae, description: "Mean absolute difference of estimated_wer and capped_actual_wer, as a fraction."}
      - {name: kendall_tau, description: "Kendall's tau-b of the same two. NULL where either is constant."}
      - {name: rmse, description: "Root mean squared difference of the same two, as a fraction."}
      - {name: pearson_r, description: "Pearson's correlation of the same two. NULL where either is constant."}
      - {name: estimated_corpus_wer, description: The sum of expected_errors over the sum of expected_words.}
      - {name: actual_corpus_wer, description: "The true pooled WER of the same utterances, with no cap."}
      - {name: corpus_error, description: estimated_corpus_wer less actual_corpus_wer.}
      - {name: interval_coverage, description: The share of utterances whose 90% interval holds capped_actual_wer.}
      - {name: interval_width, description: "The mean width of the 90% intervals, as a fraction."}

  - name: estimator_accuracy
    description: >-
      One row for each estimator, layer, model, task and split: how often the class was told right.
      The probes' rows, on class-balanced sets, are Table 4 of Elloumi et al. (2018). The others are the
      estimator's own task heads on all labelled utterances, as in its Table 5.
    data_tests:
      - unique_key: {arguments: {columns: [estimator, layer, model, task, split]}}
    columns:
      - *estimator
      - &layer
        name: layer
        description: >-
          The layer probed: A1 to A3 (text), B1 to B4 (signal), C1 and C2 (joint), or the default estimator's
          `speech`. `output` is the estimator's own task head.
      - &layer_size {name: layer_size, description: The number of units in the layer. NULL for `output`.}
      - {name: is_probe, description: "True for a probe, and false for the estimator's own task head."}
      - *model
      - &task {name: task, description: The column that is predicted.}
      - *split
      - {name: accuracy, description: The share of utterances given their true class.}
      - {name: chance, description: The accuracy of always answering with the split's commonest class.}
      - {name: n_classes, description: The number of true classes among these utterances.}
      - *n_utterances

  - name: estimator_confusions
    description: >-
      One row for each cell, other than an empty one, of the confusion matrix behind each row of estimator_accuracy.
      Layer C2 of `paper` gives Figure 3 of Elloumi et al. (2018).
    data_tests:
      - unique_key:
          arguments: {columns: [estimator, layer, model, task, split, actual_class, predicted_class]}
    columns:
      - *estimator
      - *layer
      - *layer_size
      - *model
      - *task
      - *split
      - &actual_class {name: actual_class, description: "The utterance's value in the task's column."}
      - {name: predicted_class, description: The class that the probe or task head answered.}
      - *n_utterances
      - {name: share_of_class, description: The share of this true class's utterances that got this answer.}

  - name: estimator_tsne
    description: >-
      One row for each estimator, task and utterance, for up to 2,000 utterances of dev and test: a t-SNE layout
      of the estimator's top layer. Plot x and y for one duration range, coloured by actual_class, for Figure 2
      of Elloumi et al. (2018).
    data_tests:
      - unique_key: {arguments: {columns: [estimator, task, utterance_id]}}
    columns:
      - *estimator
      - *layer
      - *model
      - *utterance_id
      - *task
      - *actual_class
      - {name: x, description: "The first t-SNE coordinate. Only nearness has a meaning."}
      - {name: y, description: "The second t-SNE coordinate. Only nearness has a meaning."}
      - {name: total_duration, description: "The length of the audio, in seconds."}
      - {name: duration_from, description: "The whole second at which the utterance's duration range starts."}
      - {name: duration_to, description: "The whole second before which the utterance's duration range ends."}

  - name: transcribe_next
    description: >-
      One row for each utterance that has an estimate and no reference: the order in which to transcribe them.
      Follow priority to replace the most doubtful estimates, or random_order to get a random part, which
      corrects the estimates of all the rest.
    data_tests:
      - unique_key: {arguments: {columns: [utterance_id]}}
    columns:
      - name: priority
        description: >-
          1 for the utterance most worth transcribing: by uncertain_errors, over the square root of
          expected_words and the fourth root of its place among its speaker's utterances.
      - {name: random_order, description: "A fixed shuffle, from 1. Its first rows are a random sample."}
      - *utterance_id
      - {name: speaker, description: "{{ doc('speaker') }}"}
      - name: uncertain_errors
        description: The width of the 90% prediction interval in word errors, averaged over the models.
      - *expected_words
      - {name: audio_path, description: "{{ doc('audio_path') }}"}
      - {name: audio_start, description: "{{ doc('audio_start') }}"}
      - {name: audio_end, description: "{{ doc('audio_end') }}"}
