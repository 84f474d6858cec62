models:
  - name: int_word_analyses
    description: The rows of `int_error_causes` and of `int_suspects`, which come from one reading of the errors.
  - name: int_error_causes
    description: >-
      One row for each model and kind of error, and for each model and phrase that was tested for it or
      confirmed for any. Two lists hold the utterances that have such errors, and how many each has.
  - name: int_suspects
    description: One row for each reference, in a study of two or more recognisers.
