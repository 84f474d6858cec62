"""What two pre-trained recognisers make of a clip. It depends on the audio alone, and is cached."""

from collections.abc import Sequence
from functools import lru_cache, partial

import numpy as np
import torch
from torch import Tensor

from misheard_analysis.estimator.pretrained import whisper_sampling
from misheard_analysis.estimator.pretrained.checkpoints import Pretrained
from misheard_ingest.audio.cached import Result, cached_map
from misheard_ingest.audio.clips import Clip, Samples
from misheard_ingest.audio.decoding import load
from misheard_ingest.inference.checkpoint import Checkpoint
from misheard_ingest.inference.hardware import fastest_precision
from misheard_ingest.inference.languages import require_language
from misheard_ingest.inference.loading import Model, load_model, quiet
from misheard_ingest.inference.windows import windows
from misheard_ingest.runtime.cache import Cache
from misheard_ingest.workers import Workers

VERSION = 1  # raise it when a result here changes
RATE = 16000
N_DRAWS = 8
TEMPERATURE = 0.8
LONGEST_WINDOW_SECONDS = 28
SHORTEST_WINDOW = RATE // 5
WINDOWS_DECODED_TOGETHER = 32


def _pieces(samples: Samples) -> list[Samples]:
    padded = np.pad(samples, (0, max(0, SHORTEST_WINDOW - len(samples))))
    return list(windows(padded, RATE, LONGEST_WINDOW_SECONDS))


def _half_floats(values: Tensor) -> bytes:
    return values.float().clamp(-6e4, 6e4).half().cpu().numpy().tobytes()


def _embedding(layer_means: list[Tensor], pieces: list[Samples]) -> bytes:
    """Four evenly spaced layers' means over the clip."""
    lengths = torch.tensor([len(piece) for piece in pieces], dtype=torch.float32)
    means = (torch.stack(layer_means).cpu() * (lengths / lengths.sum())[:, None, None]).sum(0)
    return _half_floats(means[[max(0, len(means) * quarter // 4 - 1) for quarter in (1, 2, 3, 4)]])


@lru_cache(maxsize=2)
def _loaded(checkpoint: Checkpoint) -> Model:
    with quiet():
        model = load_model(checkpoint, fastest_precision())
    for module in list(model.network.modules()):  # or normalised weights are worked out anew for each clip
        if torch.nn.utils.parametrize.is_parametrized(module, "weight"):
            torch.nn.utils.parametrize.remove_parametrizations(module, "weight")
    return model


@torch.inference_mode()
def _hear_ctc(checkpoint: Checkpoint, clips: list[Clip]) -> list[Result]:
    heard = [load(clip).resampled(RATE) for clip in clips]
    model = _loaded(checkpoint)
    results: list[Result] = []
    for samples in heard:
        pieces, posteriors, means = _pieces(samples), [], []
        # One window at a time: these models take no mask, so padding would change the result.
        for piece in pieces:
            output = model.network(**model.inputs(piece), output_hidden_states=True)
            posteriors.append(output.logits[0].float().log_softmax(1))
            means.append(torch.cat(output.hidden_states[1:]).float().mean(1))
        results.append(
            {
                "seconds": len(samples) / RATE,
                "n_frames": sum(map(len, posteriors)),
                "log_posteriors": _half_floats(torch.cat(posteriors)),
                "embedding": _embedding(means, pieces),
            }
        )
    return results


def _prompt(model: Model, language: str) -> list[int]:
    settings = model.network.generation_config
    start, plain = settings.decoder_start_token_id, settings.no_timestamps_token_id
    if not getattr(settings, "is_multilingual", False):
        return [start, plain]
    code = require_language(model.name, language, [name.strip("<|>") for name in settings.lang_to_id])
    return [start, settings.lang_to_id[f"<|{code}|>"], settings.task_to_id["transcribe"], plain]


@torch.inference_mode()
def _hear_whisper(checkpoint: Checkpoint, language: str, clips: list[Clip]) -> list[Result]:
    pieces_by_clip = [_pieces(load(clip).resampled(RATE)) for clip in clips]
    loaded = _loaded(checkpoint)
    model, extractor = loaded.network, loaded.extractor
    as_text = partial(loaded.tokenizer.decode, clean_up_tokenization_spaces=False)
    settings = model.generation_config
    prompt = _prompt(loaded, language)
    special = range(settings.eos_token_id + 1, model.config.vocab_size)
    banned = sorted({*(settings.suppress_tokens or ()), *special})

    every_piece = [piece for pieces in pieces_by_clip for piece in pieces]
    decodings, means = [], []
    for first in range(0, len(every_piece), WINDOWS_DECODED_TOGETHER):
        batch = every_piece[first : first + WINDOWS_DECODED_TOGETHER]
        encoded = [whisper_sampling.encode(model, extractor, piece) for piece in batch]
        decodings += whisper_sampling.decode(model, encoded, prompt, banned, N_DRAWS, TEMPERATURE)
        means += [each.layer_means for each in encoded]

    results: list[Result] = []
    first = 0
    for pieces in pieces_by_clip:
        own = slice(first, first + len(pieces))
        first = own.stop
        draws = list(zip(*decodings[own], strict=True))
        results.append(
            {
                "texts": [" ".join(as_text(part.tokens).strip() for part in draw) for draw in draws],
                "log_probabilities": [[p for part in draw for p in part.log_probabilities] for draw in draws],
                "entropies": [[entropy for part in draw for entropy in part.entropies] for draw in draws],
                "embedding": _embedding(means[own], pieces),
            }
        )
    return results


def recognise(clips: Sequence[Clip], pretrained: Pretrained, cache: Cache, workers: Workers) -> list[Result]:
    """For each clip `{"ctc": ..., "whisper": ...}`, or `{"error": reason}`."""
    run = partial(cached_map, clips=clips, cache=cache, workers=workers, load="model")
    whisper = run(
        partial(_hear_whisper, pretrained.whisper, pretrained.language),
        kind="estimator-whisper",
        settings={"version": VERSION, "model": pretrained.whisper.revision, "language": pretrained.language},
        description=f"Running {pretrained.whisper.name}",
    )
    ctc = run(
        partial(_hear_ctc, pretrained.ctc),
        kind="estimator-ctc",
        settings={"version": VERSION, "model": pretrained.ctc.revision},
        description=f"Running {pretrained.ctc.name}",
    )
    return [
        one if "error" in one else other if "error" in other else {"ctc": one, "whisper": other}
        for one, other in zip(ctc, whisper, strict=True)
    ]
