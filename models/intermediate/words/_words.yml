models:
  - name: int_error_causes
    description: >-
      One row for each model and kind of error, and for each model and phrase that was tested for it or
      confirmed for any. Two lists hold the utterances that have such errors, and how many each has.
  - name: int_suspects
    description: One row for each reference, in a study of two or more recognisers.
