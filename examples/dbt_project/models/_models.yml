models:
  - name: utterances
    description: One row for each utterance of the test set.
  - name: transcripts
    description: One row for each recogniser and utterance.
  - name: weak_spots
    description: One row for each recogniser and group that it is confirmed to fail.
    data_tests:
      - misheard.release_gate:
          name: whisper_is_safe
          arguments: {old: wav2vec2, new: whisper, tolerance: 0.05}
