"""Runs a batch of clips through a model of any family.

No clip is ever padded to the length of another. Models that take no attention mask hear padding, so
their output would depend on a clip's neighbours in the batch.
"""

from collections.abc import Iterator
from functools import lru_cache

import torch

from misheard_ingest.audio.cached import Result
from misheard_ingest.audio.clips import AudioError, Clip, Samples
from misheard_ingest.audio.decoding import load
from misheard_ingest.inference.checkpoint import Checkpoint
from misheard_ingest.inference.classification import classify
from misheard_ingest.inference.loading import choose_adapter, load_model, quiet
from misheard_ingest.inference.transcription import transcribe
from misheard_ingest.inference.whisper import transcribe_whisper

_last_model = lru_cache(maxsize=1)(load_model)


def predict(
    checkpoint: Checkpoint, language: str | None, spoken: str | None, precision: str, clips: list[Clip]
) -> list[Result]:
    """A result a clip. The model stays loaded for this process's next batch."""
    errors: dict[int, Result] = {}

    def readable(rate: int) -> Iterator[Samples]:
        for index, clip in enumerate(clips):
            try:
                yield load(clip).resampled(rate)
            except AudioError as error:
                errors[index] = {"error": error.reason}

    with quiet(), torch.no_grad():
        adapter = choose_adapter(checkpoint, language or spoken) if checkpoint.has_language_adapters else None
        model = _last_model(checkpoint, precision, adapter)
        recordings = readable(model.sample_rate)
        if checkpoint.family == "whisper":
            results = transcribe_whisper(model, recordings, language, spoken)
        elif checkpoint.family == "classifier":
            results = [classify(model, samples) for samples in recordings]
        else:
            results = [transcribe(model, samples, language or spoken) for samples in recordings]
    predictions = iter(results)
    return [errors.get(index) or next(predictions) for index in range(len(clips))]
