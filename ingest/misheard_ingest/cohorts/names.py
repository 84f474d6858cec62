"""The attributes that are cohorts, and what they are made from."""

from misheard_ingest.audio.features import SOUND_PRINT

COHORT_ATTRIBUTES = {"voice": "like voices", "conditions": "like recording conditions"}
VOICE_PRINT = "voice_print"
NEEDED_MEASURES = (SOUND_PRINT, "median_pitch_hz", "snr_db", "bandwidth_hz")
