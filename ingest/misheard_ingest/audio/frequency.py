"""Effective bandwidth and pitch."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from misheard_ingest.audio.clips import Audio, Samples

PITCH_RANGE_HZ = (60, 600)

_MAX_FRAMES = 4000  # spread over a long clip; more would not move a mean or a median
_SPECTRUM_SECONDS = 0.032
_BANDWIDTH_POWER_RATIO = 10 ** (-50 / 10)
_HUM_HZ = 100

_PITCH_RATE = 8000
_PITCH_HOP = 160
_PITCH_FRAME = 384
_TROUGH_THRESHOLD = 0.15
_VOICED_CORRELATION = 0.7
_MIN_VOICED_FRAMES = 3


def bandwidth_hz(audio: Audio) -> float | None:
    """The highest frequency at which the mean spectrum is within 50 dB of its peak."""
    size = 2 * round(_SPECTRUM_SECONDS * audio.sample_rate / 2)
    frames = frames_of(audio.samples, size, size // 2)
    if not frames.any():
        return None
    spectra = np.fft.rfft(frames * np.blackman(size).astype(np.float32))
    power = np.square(np.abs(spectra)).sum(axis=0)
    frequencies = np.fft.rfftfreq(size, 1 / audio.sample_rate)
    peak = power[frequencies >= _HUM_HZ].max()
    return float(frequencies[power >= peak * _BANDWIDTH_POWER_RATIO][-1])


def median_pitch_hz(audio: Audio) -> float | None:
    """The median of librosa's YIN (de Cheveigné and Kawahara, 2002) over voiced frames."""
    import librosa  # takes seconds

    samples = audio.resampled(_PITCH_RATE)
    smoothed = samples[:-2] + 2 * samples[1:-1] + samples[2:]  # high harmonics would hide a short period
    frames = frames_of(smoothed, _PITCH_FRAME, _PITCH_HOP)
    if not frames.any():
        return None
    energies = np.einsum("ij,ij->i", frames, frames)
    frames = frames[energies > 0.05 * energies.mean()]  # hum in a pause is not a voice
    lowest, highest = PITCH_RANGE_HZ
    pitches = librosa.yin(
        frames,
        fmin=lowest,
        fmax=highest,
        sr=_PITCH_RATE,
        frame_length=_PITCH_FRAME,
        trough_threshold=_TROUGH_THRESHOLD,
        center=False,
    )[:, 0]
    voiced = pitches[_repeats(frames, np.rint(_PITCH_RATE / pitches).astype(int))]
    return float(np.median(voiced)) if len(voiced) >= _MIN_VOICED_FRAMES else None


def _repeats(frames: Samples, periods: NDArray[np.int_]) -> NDArray[np.bool_]:
    """Whether each frame resembles itself a period later. YIN gives a pitch even to noise."""
    stretches = sliding_window_view(frames, _PITCH_FRAME - _PITCH_RATE // PITCH_RANGE_HZ[0] - 2, axis=1)
    now, later = stretches[:, 0], stretches[np.arange(len(frames)), periods]
    scale = np.linalg.norm(now, axis=1) * np.linalg.norm(later, axis=1)
    return np.asarray(np.vecdot(now, later) > _VOICED_CORRELATION * scale)


def frames_of(samples: Samples, size: int, hop: int) -> Samples:
    """Overlapping frames, a row each, less their means."""
    if len(samples) < size:
        return np.empty((0, size), np.float32)
    frames = sliding_window_view(samples, size)[:: max(hop, len(samples) // _MAX_FRAMES)]
    centred: Samples = frames - frames.mean(axis=1, keepdims=True)
    return centred
