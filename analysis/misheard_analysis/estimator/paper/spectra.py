"""What the signal branch hears: six seconds of log-mel spectrum, and in training a disguised part of it."""

from functools import cache

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from misheard_ingest.audio.clips import Audio

RATE = 16_000
WINDOW, HOP = 512, 320  # long enough to show the harmonics of a low voice
N_BANDS = 64
N_FRAMES = 6 * RATE // HOP
POWER_FLOOR = 1e-3
# The mean spectrum tells who spoke into which microphone, which is easy to learn by heart.
MEAN_REMOVED = 0.9
SPREAD = 3  # of the log powers, roughly
SPEECH_RANGE = 4  # frames within this much log power of the loud ones count as speech

TRAINING_FRAMES = 128
MOST_BANDS_SHIFTED = 1
MOST_BANDS_HIDDEN = 11


@cache
def _mel_filters() -> Tensor:
    import librosa  # takes seconds

    filters = librosa.filters.mel(sr=RATE, n_fft=WINDOW, n_mels=N_BANDS, fmin=50, htk=True, norm=None)
    return torch.from_numpy(filters.T)


def spectrum(audio: Audio) -> tuple[NDArray[np.float32], float]:
    """Frames by bands, and the share that is speech. A short clip repeats: padding would skew its means."""
    samples = torch.zeros(1)
    if len(start := audio.resampled(RATE)[: N_FRAMES * HOP]):
        samples = torch.from_numpy((start - start.mean()) / max(float(start.std()), 1e-5))
    window = torch.hann_window(WINDOW)
    waves = torch.stft(samples, WINDOW, HOP, window=window, pad_mode="constant", return_complex=True).T
    frames = ((waves.real**2 + waves.imag**2) @ _mel_filters() + POWER_FLOOR).log()
    levels = frames.logsumexp(1)
    speech_share = float((levels > levels.quantile(0.9) - SPEECH_RANGE).float().mean())
    frames = frames[torch.arange(N_FRAMES) % len(frames)]
    return ((frames - MEAN_REMOVED * frames.mean(0)) / SPREAD).numpy(), speech_share


def disguised(spectra: Tensor) -> Tensor:
    """A random stretch of each, a little higher or lower, with some neighbouring bands hidden."""
    n, bands = len(spectra), torch.arange(N_BANDS, device=spectra.device)
    starts = torch.randint(N_FRAMES - TRAINING_FRAMES + 1, (n,)).tolist()
    parts = torch.stack([each[at : at + TRAINING_FRAMES] for each, at in zip(spectra, starts, strict=True)])
    shift, centre, width = torch.rand(3, n, 1, 1, device=spectra.device)
    sources = (bands + MOST_BANDS_SHIFTED * (2 * shift - 1)).clamp(0, N_BANDS - 1)
    interpolation = (1 - (bands[:, None] - sources).abs()).clamp(min=0)
    is_shown = (bands - N_BANDS * centre).abs() >= MOST_BANDS_HIDDEN * width / 2
    return torch.where(is_shown, parts @ interpolation, 0)
