"""What the first layer of a Whisper encoder makes of a voice. Later layers keep the words and lose it."""

from functools import lru_cache

import numpy as np
import torch
from torch.nn.functional import gelu

from misheard_ingest.audio.cached import Result
from misheard_ingest.audio.clips import AudioError, Clip, Samples
from misheard_ingest.audio.decoding import load
from misheard_ingest.inference.checkpoint import Checkpoint
from misheard_ingest.inference.loading import Model, load_model, quiet

_SECONDS = 2.5
_STEPS_A_SECOND = 10

_last_model = lru_cache(maxsize=1)(load_model)


def listen(checkpoint: Checkpoint, clips: list[Clip]) -> list[Result]:
    with quiet(), torch.no_grad():
        model = _last_model(checkpoint, "float32")
        return [_voice_print(model, clip) for clip in clips]


def _voice_print(model: Model, clip: Clip) -> Result:
    try:
        samples = _loudest(load(clip).resampled(model.sample_rate), model.sample_rate)
    except AudioError as error:
        return {"error": error.reason}
    spectrum = model.extractor(
        samples, sampling_rate=model.sample_rate, padding="longest", return_tensors="pt"
    ).input_features
    # The encoder as a whole takes only 30 seconds, and runs every layer: 40 times the work.
    encoder = model.network.get_encoder()
    frames = gelu(encoder.conv2(gelu(encoder.conv1(spectrum.to(model.network.device))))).transpose(1, 2)
    frames = encoder.layers[0](frames + encoder.embed_positions.weight[: frames.shape[1]], None)[0]
    return {"print": torch.cat([frames.mean(0), frames.std(0)]).cpu().numpy().astype("<f2").tobytes()}


def _loudest(samples: Samples, rate: int) -> Samples:
    step = rate // _STEPS_A_SECOND
    samples = np.pad(samples, (0, -len(samples) % step))
    levels = np.abs(samples).reshape(-1, step).mean(axis=1)
    n_steps = min(len(levels), round(_SECONDS * _STEPS_A_SECOND))
    first = int(np.convolve(levels, np.ones(n_steps), "valid").argmax())
    return samples[first * step : (first + n_steps) * step]
