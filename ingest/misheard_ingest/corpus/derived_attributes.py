"""The attributes that Misheard can work out itself, and what each needs."""

from misheard_ingest.audio.acoustics import ACOUSTIC_ATTRIBUTES
from misheard_ingest.cohorts.names import COHORT_ATTRIBUTES
from misheard_ingest.content.names import CONTENT_ATTRIBUTES

TEXT_ATTRIBUTES = ("n_words", "n_characters")
# Words per second, by the duration that divides them.
RATE_ATTRIBUTES = {"speaking_rate": "total_duration", "speaking_rate_trimmed": "trimmed_duration"}
# Of a turn's place in its recording, each with the keys that it needs.
TURN_ATTRIBUTES = {
    "position_in_recording": "utterances.recording",
    "speaker_change": "utterances.recording and speaker",
    "overlapped": "utterances.recording, speaker, start and end",
}
DERIVED = (
    *TEXT_ATTRIBUTES,
    *CONTENT_ATTRIBUTES,
    *COHORT_ATTRIBUTES,
    *TURN_ATTRIBUTES,
    *RATE_ATTRIBUTES,
    *ACOUSTIC_ATTRIBUTES,
)
PREDICTED_PREFIX = "predicted_"
