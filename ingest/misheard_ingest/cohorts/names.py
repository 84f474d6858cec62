"""The attributes that are cohorts, and what they are made from."""

COHORT_ATTRIBUTES = {"voice": "like voices", "conditions": "like recording conditions"}
SOUND_PRINT, VOICE_PRINT = "sound_print", "voice_print"
NEEDED_MEASURES = (SOUND_PRINT, "median_pitch_hz", "snr_db", "bandwidth_hz")
