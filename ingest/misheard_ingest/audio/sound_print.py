"""A clip's sound as a fixed row of numbers: statistics of its mel spectrum, whatever its level."""

import functools

import numpy as np
from numpy.typing import NDArray

from misheard_ingest.audio.clips import Audio, Samples
from misheard_ingest.audio.frequency import frames_of

N_BANDS = 80

_RATE = 16_000
_FRAME, _HOP = 400, 160
_FEWEST_FRAMES = 10
_DEEPEST = 1e-7  # of the loudest frame's power; what lies below is the codec's
_LOUD_SHARE = 0.05  # of the mean power
_QUIET_QUANTILE = 0.15
_CHANGE_FRAMES = 4


def sound_print(audio: Audio) -> bytes | None:
    """Half-precision numbers, of which the first `N_BANDS` are the background. None without sound."""
    from scipy.fft import dct, rfft

    frames = frames_of(audio.resampled(_RATE), _FRAME, _HOP)
    power = np.square(np.abs(rfft(frames * np.hanning(_FRAME).astype(np.float32)))) @ _mel_filters()
    total = power.sum(axis=1)
    is_loud = total > _LOUD_SHARE * total.sum() / max(1, len(total))
    if is_loud.sum() < _FEWEST_FRAMES:
        return None
    decibels = 10 * np.log10(power / total.max() + _DEEPEST)
    decibels -= decibels[is_loud].mean()
    speech = decibels[is_loud]
    change = (decibels - np.roll(decibels, _CHANGE_FRAMES, axis=0))[is_loud]
    parts = [
        decibels[total <= np.quantile(total, _QUIET_QUANTILE)].mean(axis=0),
        speech.mean(axis=0),
        np.quantile(speech, 0.9, axis=0),
        speech.std(axis=0),
        change.std(axis=0),
        # How much the spectrum ripples at each spacing shows the harmonics and formants, on any microphone.
        *(np.log(dct(each, norm="ortho").std(axis=0) + 0.1) for each in (speech, change)),
    ]
    return np.concatenate(parts).astype("<f2").tobytes()


def as_rows(prints: list[bytes]) -> NDArray[np.float32]:
    return np.frombuffer(b"".join(prints), "<f2").reshape(len(prints), -1).astype(np.float32)


@functools.cache
def _mel_filters() -> Samples:
    import librosa  # takes seconds

    return np.asarray(librosa.filters.mel(sr=_RATE, n_fft=_FRAME, n_mels=N_BANDS).T, np.float32)
