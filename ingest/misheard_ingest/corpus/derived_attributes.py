"""The attributes that Misheard can work out itself, and what each needs."""

from typing import NamedTuple

from misheard_ingest.audio.acoustics import ACOUSTIC_ATTRIBUTES
from misheard_ingest.cohorts.names import COHORT_ATTRIBUTES
from misheard_ingest.content.names import CONTENT_ATTRIBUTES

TEXT_ATTRIBUTES = ("n_words", "n_characters")
# Words per second, by the duration that divides them.
RATE_ATTRIBUTES = {"speaking_rate": "total_duration", "speaking_rate_trimmed": "trimmed_duration"}


class TurnAttribute(NamedTuple):
    meaning: str
    needs: str


TURN_ATTRIBUTES = {
    "position_in_recording": TurnAttribute("from 0 at its start to 1 at its end", "recording"),
    "speaker_change": TurnAttribute("whether another spoke just before", "recording and speaker"),
    "overlapped": TurnAttribute("whether another speaks at once", "recording, speaker, start and end"),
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
