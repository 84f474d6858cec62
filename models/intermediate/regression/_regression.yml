models:
  - name: int_regression
    description: >-
      One row for each series and item: its gap among otherwise like utterances, and its partly pooled value.
