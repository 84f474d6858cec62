"""Loads a model with transformers: from local files only, with none of the model's own code."""

import json
import logging
import pickle
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from misheard_ingest.audio.clips import Samples
from misheard_ingest.errors import InputError, some
from misheard_ingest.inference.checkpoint import Checkpoint, Family
from misheard_ingest.inference.hardware import device
from misheard_ingest.inference.languages import require_language
from misheard_ingest.inference.onednn import use_onednn

_AUTO_CLASSES = {
    "ctc": "AutoModelForCTC",
    "whisper": "AutoModelForSpeechSeq2Seq",
    "seq2seq": "AutoModelForSpeechSeq2Seq",
    "tdt": "AutoModelForTDT",
    "rnnt": "AutoModelForRNNT",
    "language_model": "AutoModelForCausalLM",
    "classifier": "AutoModelForAudioClassification",
}
_SAFELY: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}
_TRAINING_ONLY_WEIGHT = "masked_spec_embed"
_SHORTEST_SECONDS = 0.1  # convolutions fail on less input than they span


@dataclass(frozen=True)
class Model:
    """A network on its device, with what turns audio into its input and its output into text."""

    name: str
    family: Family
    network: Any
    extractor: Any
    tokenizer: Any

    @property
    def sample_rate(self) -> int:
        return int(self.extractor.sampling_rate)

    def inputs(self, *stretches: Samples) -> dict[str, torch.Tensor]:
        """The network's keyword arguments for a batch of stretches of audio."""
        shortest = round(_SHORTEST_SECONDS * self.sample_rate)
        padded = [np.pad(samples, (0, max(0, shortest - len(samples)))) for samples in stretches]
        features = self.extractor(padded, sampling_rate=self.sample_rate, return_tensors="pt")
        # Some extractors divide by the spread of the sound, which silence lacks.
        on_device = features.to(self.network.device, self.network.dtype)
        return {name: values.nan_to_num(0, 0, 0) for name, values in on_device.items()}

    def run(self, method: Callable[..., Any], samples: Samples, **options: Any) -> Any:
        """Call the network. No config says how much input it needs, so silence is added if it fails."""
        try:
            return method(**self.inputs(samples), **options)
        except RuntimeError, ValueError:
            if len(samples) >= self.sample_rate:
                raise
        return method(**self.inputs(np.pad(samples, (0, self.sample_rate - len(samples)))), **options)


def load_tokenizer(checkpoint: Checkpoint, adapter: str | None = None) -> Any:
    folder, chosen = checkpoint.folder(), {"target_lang": adapter} if adapter else {}
    with _worded_failures(checkpoint.name, folder):
        return transformers.AutoTokenizer.from_pretrained(folder, **chosen, **_SAFELY)


@lru_cache
def choose_adapter(checkpoint: Checkpoint, language: str | None) -> str | None:
    """The code of an MMS model's adapter for a language. None for a model that was saved for just one."""
    tokenizer = load_tokenizer(checkpoint)
    own = getattr(tokenizer, "target_lang", None)
    if own is None or (not language and (len(tokenizer.vocab) == 1 or not checkpoint.has_adapter(own))):
        return None
    code = require_language(checkpoint.name, language, tokenizer.vocab)
    if checkpoint.has_adapter(code):
        return code
    if code != own:
        raise InputError(f"The model {checkpoint.name} lacks adapter.{code}.safetensors for {language!r}.")
    return None


def load_model(checkpoint: Checkpoint, precision: str, adapter: str | None = None) -> Model:
    folder, family = checkpoint.folder(), checkpoint.family
    tokenizer = None if family == "classifier" else load_tokenizer(checkpoint, adapter)
    with _worded_failures(checkpoint.name, folder):
        # An attention implementation named by the model's config could be code from the Hub.
        config = transformers.AutoConfig.from_pretrained(folder, attn_implementation=None, **_SAFELY)
        extractor: Any = None
        if family != "language_model":
            extractor = transformers.AutoFeatureExtractor.from_pretrained(folder, **_SAFELY)
        network, report = getattr(transformers, _AUTO_CLASSES[family]).from_pretrained(
            folder,
            config=config,
            dtype=getattr(torch, precision),
            weights_only=True,
            output_loading_info=True,
            **_SAFELY,
        )
        if adapter:
            network.load_adapter(adapter, local_files_only=True)
    # transformers would fill these with random numbers, and the predictions would look real.
    if missing := sorted(key for key in report["missing_keys"] if _TRAINING_ONLY_WEIGHT not in key):
        raise InputError(
            f"The model {checkpoint.name} lacks the weights {some(missing)}. Use a fine-tuned checkpoint."
        )
    # Likewise, where its files are absent it makes a tokenizer that knows only special tokens.
    if tokenizer is not None and _is_hollow(tokenizer, config.get_text_config(decoder=True).vocab_size):
        raise InputError(f"The model {checkpoint.name} has no tokenizer. Save its processor beside it.")
    use_onednn(network.requires_grad_(False).to(device()))
    return Model(checkpoint.name, family, network, extractor, tokenizer)


def _is_hollow(tokenizer: Any, n_outputs: int) -> bool:
    return len(tokenizer) <= len(tokenizer.added_tokens_decoder) < n_outputs / 2


@contextmanager
def quiet() -> Iterator[None]:
    """Keep transformers' logs, bars and warnings off the user's screen, and leave its settings as found."""
    logs = transformers.logging
    verbosity, had_bars = logs.get_verbosity(), logs.is_progress_bar_enabled()
    logs.set_verbosity(logging.CRITICAL)
    try:
        with warnings.catch_warnings(action="ignore"):
            logs.disable_progress_bar()
            yield
    finally:
        logs.set_verbosity(verbosity)
        if had_bars:
            logs.enable_progress_bar()


@contextmanager
def _worded_failures(name: str, folder: Path) -> Iterator[None]:
    try:
        yield
    except pickle.UnpicklingError:
        raise InputError(
            f"The weights of {name} are damaged or hold code, which Misheard never runs. "
            "Save the model as safetensors."
        ) from None
    except Exception as error:  # a broken model raises nearly any type
        reason = str(error).strip().split("\n")[0].split(". ")[0].rstrip(".")[:200]
        config = json.loads((folder / "config.json").read_bytes())
        if "auto_map" in config and config.get("model_type") not in transformers.CONFIG_MAPPING:
            reason = "it needs code of its own, which Misheard never runs"
        raise InputError(
            f"The model {name} cannot be loaded: {reason}. It must be a model that transformers supports, "
            "saved with its processor."
        ) from None
