"""Transcription with CTC models, transducers and encoder-decoders, and what all transcribers share."""

from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import torch

from misheard_ingest.audio.cached import Result
from misheard_ingest.audio.clips import Samples
from misheard_ingest.inference.languages import require_language
from misheard_ingest.inference.loading import Model
from misheard_ingest.inference.windows import windows

WINDOW_SECONDS = 30
_LOOP_TOKENS = 16
_UNSET_MAX_LENGTH = 20  # which transformers once saved in every config


@dataclass(frozen=True)
class Passage:
    """What a model heard in one window, and the probability that it gave each token."""

    text: str
    probabilities: list[float]


def joined(passages: Iterable[Passage]) -> Result:
    """A clip's result, from its windows."""
    heard = list(passages)
    probabilities = [probability for passage in heard for probability in passage.probabilities]
    return {
        "hypothesis": " ".join(filter(None, (passage.text.strip() for passage in heard))),
        "confidence": fmean(probabilities) if probabilities else 0.0,
    }


def is_runaway(tokens: list[int], seconds: float) -> bool:
    """Whether output is both too long for its audio and repeating itself.

    Length alone would cut real speech short: some scripts take ten times the tokens of English.
    """
    if len(tokens) < 32 + 12 * seconds:
        return False
    tail = tokens[-_LOOP_TOKENS:]
    return any(tokens[start : start + _LOOP_TOKENS] == tail for start in range(len(tokens) - _LOOP_TOKENS))


class TokenWatcher:
    """A logits processor. It notes the probability of each window's likeliest token, and ends a runaway."""

    def __init__(self, model: Model, seconds: list[float]) -> None:
        ends = model.network.generation_config.eos_token_id
        self._ends = ends if isinstance(ends, list) else [ends]
        self._seconds = seconds
        self._prompt_length: int | None = None
        self.probabilities: list[list[float]] = [[] for _ in seconds]

    def __call__(self, tokens: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        self._prompt_length = self._prompt_length or tokens.shape[1]
        n_beams, best = len(tokens) // len(self._seconds), scores.float().softmax(-1).amax(-1).tolist()
        for row, written in enumerate(tokens[:, self._prompt_length :].tolist()):
            window, beam = divmod(row, n_beams)
            if written and written[-1] in self._ends:
                continue
            if is_runaway(written, self._seconds[window]):
                scores[row] = -torch.inf
                scores[row, self._ends[0]] = 0
            elif beam == 0:
                self.probabilities[window].append(best[row])
        return scores


def transcribe(model: Model, samples: Samples, language: str | None) -> Result:
    parts = windows(samples, model.sample_rate, WINDOW_SECONDS)
    if model.family == "seq2seq":
        return joined(_seq2seq(model, window, language) for window in parts)
    return joined((_ctc if model.family == "ctc" else _transducer)(model, window) for window in parts)


def _ctc(model: Model, window: Samples) -> Passage:
    best = model.run(model.network, window).logits[0].float().softmax(-1).max(-1)
    # Repeats must merge before blanks go, or a doubled letter would become one.
    tokens = torch.unique_consecutive(best.indices).tolist()
    blank = model.tokenizer.pad_token_id
    silent = {blank, model.tokenizer.bos_token_id, model.tokenizer.eos_token_id}
    text = model.tokenizer.decode([token for token in tokens if token not in silent], group_tokens=False)
    return Passage(text, best.values[best.indices != blank].tolist())


def _transducer(model: Model, window: Samples) -> Passage:
    config, probabilities = model.network.config, []

    def watch(_: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        best = scores[0, : config.vocab_size].float().softmax(-1).max(-1)  # durations may follow the tokens
        if best.indices != config.blank_token_id:
            probabilities.append(float(best.values))
        return scores

    output = model.run(model.network.generate, window, logits_processor=[watch])
    tokens = [token for token in output.sequences[0].tolist() if token != config.blank_token_id]
    return Passage(
        model.tokenizer.decode(tokens, skip_special_tokens=True, group_tokens=False), probabilities
    )


def _seq2seq(model: Model, window: Samples, language: str | None) -> Passage:
    settings, config = model.network.generation_config, model.network.config.get_text_config(decoder=True)
    options: dict[str, Any] = {"do_sample": False, "return_dict_in_generate": False}
    if not settings.max_new_tokens and settings.max_length in (None, _UNSET_MAX_LENGTH):
        limits = (getattr(config, name, None) for name in ("max_target_positions", "max_position_embeddings"))
        options["max_length"] = next(filter(None, limits), 448)
    if codes := getattr(settings, "text_decoder_lang_to_code_id", None):  # SeamlessM4T
        options["tgt_lang"] = require_language(model.name, language, codes)
    watcher = TokenWatcher(model, [len(window) / model.sample_rate])
    tokens = model.run(model.network.generate, window, logits_processor=[watcher], **options)[0]
    return Passage(model.tokenizer.decode(tokens, skip_special_tokens=True), watcher.probabilities[0])
