models:
  - name: int_scores
    description: >-
      One row for each model, metric and utterance: the numerator and denominator. Every metric is defined
      here.
  - name: int_estimated_scores
    description: >-
      One row for each model and utterance: the terms of estimated_wer, corrected by the references where a
      random share has them.
  - name: int_wer_estimates
    description: One row for each estimator, model and utterance whose estimate was made for this very hypothesis.
  - name: int_series
    description: >-
      One row for each series, which is one model's metric: its totals, and which sums the miner needs for it.

unit_tests:
  - name: each_class_metric_counts_its_own_utterances
    description: Of a hit, a miss and a false alarm, precision ignores the miss, and recall the false alarm.
    model: int_scores
    given:
      - input: "ref('misheard', 'stg_metrics')"
        rows:
          - {metric_id: 1, kind: precision, target_label: stop, slot: 1}
          - {metric_id: 2, kind: recall, target_label: stop, slot: 1}
          - {metric_id: 3, kind: false_positive_rate, target_label: stop, slot: 1}
      - input: "ref('misheard', 'stg_utterances')"
        rows:
          - {utterance_index: 0, labels: "[stop]"}
          - {utterance_index: 1, labels: "[stop]"}
          - {utterance_index: 2, labels: "[go]"}
      - input: "ref('misheard', 'stg_predictions')"
        rows:
          - {utterance_index: 0, predicted_labels: "[stop]"}
          - {utterance_index: 1, predicted_labels: "[go]"}
          - {utterance_index: 2, predicted_labels: "[stop]"}
      - {input: "ref('misheard', 'stg_transcripts')", rows: []}
      - {input: "ref('misheard', 'stg_measurements')", rows: []}
      - {input: "ref('misheard', 'int_estimated_scores')", format: sql, rows: "select 0, 0, 0, 0, 0 where false"}
    expect:
      format: csv
      rows: |
        metric_id,utterance_index,numerator,denominator
        1,0,1,1
        1,1,0,0
        1,2,0,1
        2,0,1,1
        2,1,0,1
        2,2,0,0
        3,0,0,0
        3,1,0,0
        3,2,1,1
