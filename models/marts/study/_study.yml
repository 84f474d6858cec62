models:
  - name: study_info
    description: >-
      One row: the study's size, its settings and the versions used. Here n_speakers counts named speakers
      only, and is NULL if there are none.
    columns:
      - {name: schema_version, description: The version of the warehouse's format.}
      - {name: study_file, description: The study that the warehouse was built from.}
      - {name: ingested_at, description: "When the study's files were read, in UTC."}
      - {name: n_utterances, description: "{{ doc('n_utterances') }}"}
      - {name: n_speakers, description: "{{ doc('n_speakers') }}"}
      - {name: n_subgroups, description: "{{ doc('n_subgroups') }}"}
      - name: independent_unit
        description: >-
          What tests and intervals treat as independent: speaker, or utterance where no speaker is named.
      - name: min_support
        description: The fraction of the utterances that a subgroup must hold to be frequent.
      - {name: min_count, description: "min_support as a number of utterances, rounded up."}
      - {name: max_length, description: The most items that a subgroup may have. NULL for no limit.}
      - name: redundancy_threshold
        description: >-
          How far each item must move a divergence, in the metric's unit, for a subgroup to stay in
          pruned_subgroups.
      - name: missing_predictions
        description: "What is done with an utterance that only some models cover: error, drop or wrong."
      - name: normalizer
        description: "The text normaliser: english, basic or none. NULL where no text was scored."
      - {name: normalizer_version, description: The version of the normaliser's rules.}
      - name: referenced_share
        description: >-
          The fraction of the utterances whose references correct estimated_wer. NULL where none do.
      - {name: misheard_version, description: The version of Misheard that read the files.}
      - {name: library_versions, description: "The versions of the main libraries, as JSON text."}
      - {name: settings, description: "The study's settings that differ from the defaults, as JSON text."}

  - name: data_summary
    description: >-
      One row for each line of the data summary: what was read, matched, missing and left out.

          select subject, note from data_summary where is_caveat order by line
    data_tests:
      - unique_key: {arguments: {columns: [line]}}
    columns:
      - {name: line, description: "The place in the summary, from 1."}
      - name: topic
        description: The kind of line, such as read, matched, covers, speakers, empty, missing or left out.
      - name: subject
        description: "What the line is about: a file, a model, an attribute or a word such as speakers."
      - {name: "n", description: "The count that the note gives, or NULL if it has none."}
      - {name: is_caveat, description: True where the line should temper a conclusion.}
      - {name: note, description: The line in words.}

  - name: models
    description: One row for each model in the study.
    data_tests:
      - unique_key: {arguments: {columns: [model]}}
    columns:
      - {name: model, description: "{{ doc('model') }}"}
      - name: model_source
        description: The file that the outputs were read from, or the checkpoint that Misheard ran.
      - {name: revision, description: The revision of the checkpoint. NULL for outputs read from a file.}
      - {name: model_order, description: "The place in the study's list of models, from 1."}
      - {name: release_order, description: "{{ doc('release_order') }}"}
      - {name: test_set_id, description: "The same for models that cover the same utterances: 0 for all of them."}

  - name: metrics
    description: One row for each metric in the study. Every metric is a ratio of two sums over utterances.
    data_tests:
      - unique_key: {arguments: {columns: [metric]}}
    columns:
      - {name: metric, description: "{{ doc('metric') }}"}
      - name: higher_is_better
        description: True for a metric such as accuracy, and false for one such as wer.
      - {name: is_rate, description: "True where values are fractions, and false for the mean of a column."}
      - name: is_estimate
        description: True where errors are predicted by the estimator, and not counted against references.
      - name: metric_order
        description: The place in the study's list of metrics, from 1. The first is the default.

  - name: model_performance
    description: "One row for each model and metric: its value on the whole set, with an interval."
    data_tests:
      - unique_key: {arguments: {columns: [model, metric]}}
    columns:
      - {name: model, description: "{{ doc('model') }}"}
      - {name: metric, description: "{{ doc('metric') }}"}
      - {name: metric_value, description: "{{ doc('metric_value') }}"}
      - name: value_low
        description: >-
          The lower end of the 95% interval of metric_value, allowing for differences between speakers. NULL
          where the study has one speaker.
      - {name: value_high, description: The upper end of the interval that value_low starts.}
      - {name: numerator, description: "{{ doc('numerator') }}"}
      - {name: denominator, description: "{{ doc('denominator') }}"}
      - {name: n_utterances, description: "{{ doc('n_utterances') }}"}

  - name: items
    description: >-
      One row for each item: a category or a bin of an attribute. Each attribute's items partition the
      utterances.

          select attribute_value, lower_edge, upper_edge from items where attribute = 'duration'
    data_tests:
      - unique_key: {arguments: {columns: [attribute, attribute_value]}}
    columns:
      - {name: attribute, description: "{{ doc('attribute') }}"}
      - {name: attribute_value, description: "{{ doc('attribute_value') }}"}
      - name: lower_edge
        description: >-
          For a bin, the value that it starts above, in the attribute's unit. The first bin starts at its
          least value, and holds it. NULL for a category.
      - name: upper_edge
        description: >-
          For a bin, the value that it ends at and holds, in the attribute's unit. NULL for a category.
      - {name: n_utterances, description: "{{ doc('n_utterances') }}"}
      - {name: support, description: "{{ doc('support') }}"}
      - {name: is_frequent, description: "{{ doc('is_frequent') }}"}
      - name: origin
        description: >-
          Where the attribute comes from: given in the files, derived by Misheard, or predicted by the
          estimator.
      - {name: least_value, description: The least value that a bin holds. NULL for a category.}
      - {name: greatest_value, description: The greatest value that a bin holds. NULL for a category.}

  - name: utterances
    description: One row for each utterance in the study.
    data_tests:
      - unique_key: {arguments: {columns: [utterance_id]}}
    columns:
      - {name: utterance_id, description: "{{ doc('utterance_id') }}"}
      - {name: speaker, description: "{{ doc('speaker') }}"}
      - {name: study_split, description: "{{ doc('study_split') }}"}
      - {name: label, description: "{{ doc('label') }}"}
      - {name: reference, description: "{{ doc('reference') }}"}
      - {name: audio_path, description: "{{ doc('audio_path') }}"}
      - {name: audio_start, description: "{{ doc('audio_start') }}"}
      - {name: audio_end, description: "{{ doc('audio_end') }}"}
      - {name: audio_channel, description: "{{ doc('audio_channel') }}"}
      - {name: recording, description: "{{ doc('recording') }}"}
      - {name: prompt, description: "{{ doc('prompt') }}"}

  - name: left_out_utterances
    description: One row for each utterance that is in the study's files but not in its figures.
    data_tests:
      - unique_key: {arguments: {columns: [utterance_id]}}
    columns:
      - {name: utterance_id, description: "{{ doc('utterance_id') }}"}
      - {name: left_out_because, description: Why the utterance is not in the study.}

  - name: utterance_items
    description: >-
      One row for each utterance and attribute: the item that the utterance has.

          pivot utterance_items on attribute using any_value(attribute_value)
    data_tests:
      - unique_key: {arguments: {columns: [utterance_id, attribute]}}
    columns:
      - {name: utterance_id, description: "{{ doc('utterance_id') }}"}
      - {name: attribute, description: "{{ doc('attribute') }}"}
      - {name: attribute_value, description: "{{ doc('attribute_value') }}"}

  - name: utterance_scores
    description: >-
      One row for each model, metric and utterance: the terms that every figure is summed from. For a group of
      your own, divide the sums; an average of metric_value is not the pooled rate.

          select model, metric, sum(numerator) / nullif(sum(denominator), 0) as pooled
          from utterance_scores join utterances using (utterance_id)
          where speaker in ('s1', 's2') group by all
    data_tests:
      - unique_key: {arguments: {columns: [model, metric, utterance_id]}}
    columns:
      - {name: model, description: "{{ doc('model') }}"}
      - {name: metric, description: "{{ doc('metric') }}"}
      - {name: utterance_id, description: "{{ doc('utterance_id') }}"}
      - {name: numerator, description: "{{ doc('numerator') }}"}
      - {name: denominator, description: "{{ doc('denominator') }}"}
      - {name: metric_value, description: "{{ doc('metric_value') }}"}

  - name: utterance_predictions
    description: >-
      One row for each classifier and utterance: its answer beside the true one. Recognisers are in
      utterance_transcripts.
    data_tests:
      - unique_key: {arguments: {columns: [model, utterance_id]}}
    columns:
      - {name: model, description: "{{ doc('model') }}"}
      - {name: utterance_id, description: "{{ doc('utterance_id') }}"}
      - {name: label, description: "{{ doc('label') }}"}
      - name: predicted_label
        description: >-
          The class that the model answered. Slots are joined by " | ". NULL where its file says only right or
          wrong.
      - {name: confidence, description: "{{ doc('confidence') }}"}

  - name: utterance_acoustics
    description: >-
      One row for each utterance: what was measured of its audio. It is empty if the study has neither audio
      nor durations, and a figure that could not be measured is NULL.
    data_tests:
      - unique_key: {arguments: {columns: [utterance_id]}}
    columns:
      - {name: utterance_id, description: "{{ doc('utterance_id') }}"}
      - {name: audio_error, description: "Why the audio could not be read, or NULL."}
      - {name: total_duration, description: "The length of the audio, in seconds."}
      - name: total_silence
        description: >-
          Seconds of silence: stretches where the RMS over 150 ms is at least 16 dB under the clip's.
      - {name: trimmed_duration, description: "The length without leading and trailing silence, in seconds."}
      - {name: n_pauses, description: The number of silences between the first sound and the last.}
      - {name: pause_duration, description: "The total length of the pauses, in seconds."}
      - name: snr_db
        description: >-
          The estimated ratio of speech to steady noise, from -10 to 80 dB. NULL unless the study lists it.
      - {name: loudness_db, description: "The RMS level of the clip, in dB relative to full scale."}
      - {name: clipping_share, description: The fraction of samples that are clipped.}
      - name: bandwidth_hz
        description: >-
          The highest frequency within 50 dB of the mean spectrum's peak, in Hz. NULL unless the study lists
          it.
      - name: median_pitch_hz
        description: The median pitch of the voiced parts, in Hz. NULL unless the study lists it.
      - {name: sample_rate, description: The file's samples per second.}
      - {name: channels, description: The number of channels in the file.}
