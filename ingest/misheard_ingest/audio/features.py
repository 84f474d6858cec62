"""What a worker computes for a clip. A part is a group of attributes that is computed and cached as one."""

from collections.abc import Callable
from typing import Any

from misheard_ingest.audio import frequency, levels, silence
from misheard_ingest.audio.clips import Audio, AudioError, Clip
from misheard_ingest.audio.decoding import load
from misheard_ingest.audio.silence import Envelope
from misheard_ingest.audio.sound_print import sound_print

BASICS, SOUND_PRINT = "basics", "sound_print"
# Raise a part's version when its figures change, so that cached ones are computed again.
PART_VERSIONS = {BASICS: 1, "snr_db": 1, "bandwidth_hz": 1, "median_pitch_hz": 3, SOUND_PRINT: 1}

_EXTRAS: dict[str, Callable[[Audio, Envelope], float | bytes | None]] = {
    "snr_db": lambda _, envelope: _rounded(levels.snr_db(envelope)),
    "bandwidth_hz": lambda audio, _: _rounded(frequency.bandwidth_hz(audio)),
    "median_pitch_hz": lambda audio, _: _rounded(frequency.median_pitch_hz(audio)),
    SOUND_PRINT: lambda audio, _: sound_print(audio),
}


def compute_batch(jobs: list[tuple[Clip, list[str]]]) -> list[dict[str, dict[str, Any]]]:
    """For each clip, the attributes of each part that is asked for, from one decoding."""
    return [_compute(clip, parts) for clip, parts in jobs]


def _compute(clip: Clip, parts: list[str]) -> dict[str, dict[str, Any]]:
    try:
        audio = load(clip)
    except AudioError as error:
        return {part: {"error": error.reason} for part in parts}
    envelope = Envelope(audio)
    return {
        part: _basics(audio, envelope) if part == BASICS else {part: _EXTRAS[part](audio, envelope)}
        for part in parts
    }


def _basics(audio: Audio, envelope: Envelope) -> dict[str, Any]:
    return {
        **silence.timing(envelope),
        "loudness_db": _rounded(levels.loudness_db(envelope)),
        "clipping_share": levels.clipping_share(audio),
        "sample_rate": audio.sample_rate,
        "channels": audio.channels,
    }


def _rounded(value: float | None) -> float | None:
    """Later digits mean nothing, and differ between the processors of a cluster."""
    return None if value is None else round(value, 2)
