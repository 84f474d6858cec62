"""Audio classification, with one label or one label a slot."""

import math

import torch

from misheard_ingest.audio.cached import Result
from misheard_ingest.audio.clips import Samples
from misheard_ingest.inference.loading import Model
from misheard_ingest.inference.transcription import WINDOW_SECONDS
from misheard_ingest.inference.windows import windows

_RANKED_LABELS = 10
# SUPERB's intent models put three heads in one layer of logits: action, object and location.
_INTENT_SLOTS = (slice(0, 6), slice(6, 20), slice(20, 24))
_EMPTY_SLOTS = ("none_object", "none_location")
_SPECTROGRAM_FRAMES_PER_SECOND = 100


def classify(model: Model, samples: Samples) -> Result:
    logits = _logits(model, samples)
    names = [str(model.network.config.id2label[index]) for index in range(len(logits))]
    if _has_intent_slots(names):
        best = [logits[slot].softmax(-1).max(-1) for slot in _INTENT_SLOTS]
        labels = [names[slot][each.indices] for slot, each in zip(_INTENT_SLOTS, best, strict=True)]
        return {
            "labels": ["none" if label in _EMPTY_SLOTS else label for label in labels],
            "confidence": math.prod(float(each.values) for each in best),
        }
    ranked = [names[index] for index in logits.argsort(descending=True, stable=True)[:_RANKED_LABELS]]
    return {"labels": ranked[:1], "ranked_labels": ranked, "confidence": float(logits.softmax(-1).max())}


def _logits(model: Model, samples: Samples) -> torch.Tensor:
    """The mean over a clip's windows, weighted by their length."""
    # A spectrogram transformer's extractor drops whatever lies past its `max_length` frames.
    frames = getattr(model.extractor, "max_length", None)
    seconds = frames / _SPECTROGRAM_FRAMES_PER_SECOND if frames else WINDOW_SECONDS
    weighted = [
        model.run(model.network, window).logits[0].float() * max(1, len(window))
        for window in windows(samples, model.sample_rate, seconds)
    ]
    return torch.stack(weighted).sum(0) / max(1, len(samples))


def _has_intent_slots(names: list[str]) -> bool:
    return len(names) == _INTENT_SLOTS[-1].stop and all(
        empty in names[slot] for empty, slot in zip(_EMPTY_SLOTS, _INTENT_SLOTS[1:], strict=True)
    )
