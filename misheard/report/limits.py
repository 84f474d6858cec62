"""What keeps a report small enough to mail and quick to open. The page says so where one of these bites."""

FILE_BYTES = 9_500_000  # audio gets what the rest leaves of this
AUDIO_BYTES = 3_000_000
VERDICT_BYTES = 2_200_000  # the verdicts and findings of all models and pairs
DETAIL_BYTES = 1_500_000  # their speakers, coverage and distributions
UTTERANCE_BYTES = 900_000
ESTIMATOR_BYTES = 700_000
CATALOGUE_NUMBERS = 150_000  # every model's value and Shapley values, for the subgroups that can be searched

DETAILED_VIEWS = 120
COVERAGE_ROWS = 60
GROUP_ROWS = 1_000  # single values of attributes, rare ones too, with every model's figure
HISTORY_ROWS = 30
HISTORY_LINES = 5
PHRASES = 8
SUSPECTS = 10
SUMMARY_ROWS = 200
UTTERANCES_PER_FINDING = 4
WORDS_PER_UTTERANCE = 70
CHARACTERS_PER_TEXT = 420
CLIP_SECONDS = 20
