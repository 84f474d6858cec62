"""What pre-trained recognisers make of a clip. It depends on the audio alone, and is cached."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import islice

import numpy as np
import torch
from torch import Tensor

from misheard_analysis.estimator.pretrained import whisper_sampling
from misheard_analysis.estimator.pretrained.checkpoints import STAND_IN, Pretrained
from misheard_analysis.estimator.pretrained.ctc_posteriors import vocabulary
from misheard_ingest.audio.cached import Result, cached_map
from misheard_ingest.audio.clips import Clip, Samples
from misheard_ingest.audio.decoding import load
from misheard_ingest.inference.checkpoint import Checkpoint, resolve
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
SECONDS_RUN_TOGETHER = 32
CLIPS_SORTED_TOGETHER = 128
PIECES_KEPT = 32  # of a frame's probabilities. An alphabet is kept whole

Frames = tuple[Tensor, Tensor]  # a window's logits, and each layer's mean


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
def _loaded(checkpoint: Checkpoint, adapter: str | None = None) -> Model:
    with quiet():
        model = load_model(checkpoint, fastest_precision(), adapter)
    for module in list(model.network.modules()):  # or normalised weights are worked out anew for each clip
        if torch.nn.utils.parametrize.is_parametrized(module, "weight"):
            torch.nn.utils.parametrize.remove_parametrizations(module, "weight")
    return model


def _run_alone(model: Model, pieces: list[Samples]) -> Iterator[tuple[int, Frames]]:
    """Models such as wav2vec2 take no mask, so padding would change the result."""
    for index, piece in enumerate(pieces):
        output = model.network(**model.inputs(piece), output_hidden_states=True)
        yield index, (output.logits[0], torch.cat(output.hidden_states[1:]).float().mean(1))


def _run_together(model: Model, pieces: list[Samples]) -> Iterator[tuple[int, Frames]]:
    """Parakeet has so few frames that one short window spends its time fetching the weights."""
    waiting = sorted(range(len(pieces)), key=lambda index: -len(pieces[index]))
    while waiting:
        size = max(1, SECONDS_RUN_TOGETHER * RATE // len(pieces[waiting[0]]))
        batch, waiting = waiting[:size], waiting[size:]
        inputs = model.inputs(*(pieces[index] for index in batch))
        output = model.network.encoder(**inputs, output_hidden_states=True)
        logits, lengths = model.network.ctc_head(output.last_hidden_state), output.attention_mask.sum(1)
        for row, (index, length) in enumerate(zip(batch, lengths.tolist(), strict=True)):
            means = [layer[row, :length].float().mean(0) for layer in output.hidden_states[1:]]
            yield index, (logits[row, :length], torch.stack(means))


@torch.inference_mode()
def _hear_ctc(checkpoint: Checkpoint, adapter: str | None, clips: list[Clip]) -> list[Result]:
    heard = [load(clip).resampled(RATE) for clip in clips]
    model, pieces_by_clip = _loaded(checkpoint, adapter), [_pieces(samples) for samples in heard]
    run = _run_together if model.network.config.model_type == "parakeet_ctc" else _run_alone
    frames = dict(run(model, [piece for pieces in pieces_by_clip for piece in pieces]))
    writes_pieces = vocabulary(checkpoint, adapter).tokenizer is not None
    in_order = (frames[index] for index in range(len(frames)))
    results: list[Result] = []
    for samples, pieces in zip(heard, pieces_by_clip, strict=True):
        logits, means = zip(*islice(in_order, len(pieces)), strict=True)
        log = torch.cat(logits).float().log_softmax(1)
        result: Result = {"seconds": len(samples) / RATE, "n_frames": len(log)}
        if writes_pieces:
            log, tokens = log.topk(min(PIECES_KEPT, log.shape[1]))
            result["tokens"] = tokens.int().cpu().numpy().tobytes()
        results.append(
            result | {"log_posteriors": _half_floats(log), "embedding": _embedding(list(means), pieces)}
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
def _hear_whisper(checkpoint: Checkpoint, language: str, n_draws: int, clips: list[Clip]) -> list[Result]:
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
        decodings += whisper_sampling.decode(model, encoded, prompt, banned, n_draws, TEMPERATURE)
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


def _whisper_results(
    clips: Sequence[Clip], whisper: Checkpoint, language: str, n_draws: int, cache: Cache, workers: Workers
) -> list[Result]:
    return cached_map(
        partial(_hear_whisper, whisper, language, n_draws),
        clips,
        kind="estimator-whisper" if n_draws else "estimator-whisper-greedy",
        settings={"version": VERSION, "model": whisper.revision, "language": language},
        cache=cache,
        workers=workers,
        load="model",
        description=f"Running {whisper.name}",
    )


def recognise(clips: Sequence[Clip], pretrained: Pretrained, cache: Cache, workers: Workers) -> list[Result]:
    """For each clip `{"ctc": ...}` and, where it listens, `"whisper"`; or else `{"error": reason}`."""
    adapter = pretrained.adapter
    heard = {
        "ctc": cached_map(
            partial(_hear_ctc, pretrained.ctc, adapter),
            clips,
            kind="estimator-ctc",
            settings={"version": VERSION, "model": pretrained.ctc.revision}
            | ({"adapter": adapter} if adapter else {}),
            cache=cache,
            workers=workers,
            load="model",
            description=f"Running {pretrained.ctc.name}",
            batch_size=CLIPS_SORTED_TOGETHER,
        )
    }
    if whisper := pretrained.whisper:
        heard["whisper"] = _whisper_results(clips, whisper, pretrained.language, N_DRAWS, cache, workers)
    return [
        next((part for part in parts if "error" in part), dict(zip(heard, parts, strict=True)))
        for parts in zip(*heard.values(), strict=True)
    ]


def transcribe(
    clips: Sequence[Clip], heard: list[Result], pretrained: Pretrained, cache: Cache, workers: Workers
) -> list[str]:
    """Whisper's greedy transcripts, taken from what was `heard` if it listens.

    Its errors are fluent, unlike a CTC model's, and training needs both.
    """
    if pretrained.whisper:
        results = [each.get("whisper", each) for each in heard]
    else:
        results = _whisper_results(clips, resolve(STAND_IN, None), pretrained.language, 0, cache, workers)
    return [result["texts"][0] if "texts" in result else "" for result in results]
