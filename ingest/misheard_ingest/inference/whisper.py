"""Transcribes with Whisper's own `generate`, by the checkpoint's generation config."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import torch
from transformers.modeling_outputs import BaseModelOutput
from transformers.models.whisper.tokenization_whisper import LANGUAGES

from misheard_ingest.audio.cached import Result
from misheard_ingest.audio.clips import Samples
from misheard_ingest.inference.languages import find_language, require_language
from misheard_ingest.inference.loading import Model
from misheard_ingest.inference.transcription import Passage, TokenWatcher, joined
from misheard_ingest.inference.windows import windows

_SMALLEST_MULTILINGUAL_VOCABULARY = 51865
_SHORTEST_SPLIT_SECONDS = 10
_MOST_WINDOWS_TOGETHER = 16
_MEMORY_BYTES = 2 << 30
# With any of these, `generate` may go over a window again, and so takes one at a time.
_SECOND_LOOKS = (
    "return_timestamps",
    "no_speech_threshold",
    "logprob_threshold",
    "compression_ratio_threshold",
)

Window = tuple[int, Samples]  # with the number of its clip


def transcribe_whisper(
    model: Model, recordings: Iterable[Samples], language: str | None, spoken: str | None
) -> list[Result]:
    transcriber = _Transcriber(model, language, spoken)
    numbered = (
        (clip, window)
        for clip, samples in enumerate(recordings)
        for window in windows(samples, model.sample_rate, model.extractor.chunk_length)
    )
    passages: dict[int, list[Passage]] = {}
    while group := list(islice(numbered, transcriber.batch_size)):
        for clip, passage in transcriber.hear(group):
            passages.setdefault(clip, []).append(passage)
    return [joined(parts) for parts in passages.values()]


class _Transcriber:
    def __init__(self, model: Model, language: str | None, spoken: str | None) -> None:
        self.model, config = model, model.network.config
        self.settings = settings = _completed_settings(model)
        self.prompt = _prompt(model, language, spoken)
        self.guesses: dict[int, str] = {}  # each clip's language, where none is given
        self.is_one_pass = not any(getattr(settings, name, None) for name in _SECOND_LOOKS)
        window_bytes = 2 * config.decoder_layers * config.max_source_positions * config.d_model * 4
        room = min(_MOST_WINDOWS_TOGETHER, _MEMORY_BYTES // window_bytes)
        # Beams wait for their batch, and bfloat16 rounds by the batch's shape, enough to change a word.
        is_batched = self.is_one_pass and (settings.num_beams or 1) == 1 and model.network.dtype.itemsize > 2
        self.batch_size = max(1, room) if is_batched else 1

    def hear(self, group: list[Window]) -> Iterator[tuple[int, Passage]]:
        """A window with more to say than the decoder can hold is heard again in parts."""
        model, rate = self.model, self.model.sample_rate
        watcher = TokenWatcher(model, [len(window) / rate for _, window in group])
        rows = model.network.generate(**self._arguments(group), logits_processor=[watcher])
        for (clip, window), tokens, probabilities in zip(group, rows, watcher.probabilities, strict=True):
            is_full = (
                tokens != model.tokenizer.eos_token_id
            ).sum() >= model.network.config.max_target_positions
            if is_full and len(window) > _SHORTEST_SPLIT_SECONDS * rate:
                for part in windows(window, rate, len(window) / rate * 2 / 3):
                    yield from self.hear([(clip, part)])
            else:
                yield clip, Passage(model.tokenizer.decode(tokens, skip_special_tokens=True), probabilities)

    def _arguments(self, group: list[Window]) -> dict[str, Any]:
        features = [self.model.inputs(window)["input_features"] for _, window in group]
        arguments: dict[str, Any] = {"return_dict_in_generate": False, **self.prompt}
        if self.is_one_pass:  # the encoder is fastest on one window at a time
            encoded = torch.cat([self.model.network.get_encoder()(each)[0] for each in features])
            heard = {"encoder_outputs": BaseModelOutput(encoded)}
            arguments["force_unique_generate_call"] = True
        else:
            heard = {"input_features": torch.cat(features)}  # type: ignore[dict-item]
        if self.settings.is_multilingual and not self.prompt["language"]:
            names = {token: name for name, token in self.settings.lang_to_id.items()}
            guesses = zip(group, self.model.network.detect_language(**heard).tolist(), strict=True)
            # A clip keeps the language of its first window.
            arguments["language"] = [
                self.guesses.setdefault(clip, names[each]) for (clip, _), each in guesses
            ]
        return arguments | heard


def _completed_settings(model: Model) -> Any:
    """Older checkpoints have no generation config, or one that lacks what `generate` asks for."""
    settings, config, special = (
        model.network.generation_config,
        model.network.config,
        model.tokenizer.get_added_vocab(),
    )
    defaults: dict[str, Any] = {
        "is_multilingual": config.vocab_size >= _SMALLEST_MULTILINGUAL_VOCABULARY,
        "no_timestamps_token_id": special["<|notimestamps|>"],
        "max_length": config.max_target_positions,
    }
    if getattr(settings, "is_multilingual", defaults["is_multilingual"]):
        names = (f"<|{code}|>" for code in LANGUAGES)
        defaults["lang_to_id"] = {name: special[name] for name in names if name in special}
        defaults["task_to_id"] = {task: special[f"<|{task}|>"] for task in ("transcribe", "translate")}
    for name, value in defaults.items():
        if getattr(settings, name, None) is None:
            setattr(settings, name, value)
    return settings


def _prompt(model: Model, language: str | None, spoken: str | None) -> dict[str, str | None]:
    """The model's `language` comes first, then the checkpoint's own, then the one that is `spoken`."""
    settings = model.network.generation_config
    if not settings.is_multilingual:
        require_language(model.name, language or "en", ["en"])
        return {}
    own, task = getattr(settings, "language", None), getattr(settings, "task", None)
    if not own and not task:  # the older way to name them
        pairs = (getattr(each, "forced_decoder_ids", None) for each in (settings, model.network.config))
        forced = [token for _, token in next(filter(None, pairs), [])]
        own = next((name for name, token in settings.lang_to_id.items() if token in forced), None)
        task = next((name for name, token in settings.task_to_id.items() if token in forced), None)
    codes = [name.strip("<|>") for name in settings.lang_to_id]
    chosen = language or own
    code = require_language(model.name, chosen, codes) if chosen else find_language(spoken, codes)
    return {"language": code and f"<|{code}|>", "task": task or "transcribe"}
