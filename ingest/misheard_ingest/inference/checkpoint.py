"""Finds a model's files, and tells which version and what kind of model they hold. No torch."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import xxhash

from misheard_ingest.errors import InputError

Family = Literal["ctc", "whisper", "seq2seq", "tdt", "rnnt", "classifier", "language_model"]

_SETTINGS_FILES = ["*.json", "*.txt", "*.model"]
_WEIGHTS_FILES = ["model*.safetensors", "pytorch_model*.bin"]  # in order of preference
_ADAPTER_FILES = ["adapter.{}.safetensors", "adapter.{}.bin"]
_LONGEST_WAIT_SECONDS = 86_400  # a timeout set to years, to mean none, overflows in the Hub's client
_NOT_NEEDED = ["*/*", "*.fp32*", "*.fp16*", "*.bf16*"]  # folders, and copies in other precisions
_FAMILIES: dict[str, Family] = {  # by how the architecture's name ends
    "ForCTC": "ctc",
    "WhisperForConditionalGeneration": "whisper",
    "MoonshineForConditionalGeneration": "seq2seq",
    "SpeechEncoderDecoderModel": "seq2seq",
    "Speech2TextForConditionalGeneration": "seq2seq",
    "ForSpeechToText": "seq2seq",
    "SeamlessM4TModel": "seq2seq",
    "SeamlessM4Tv2Model": "seq2seq",
    "ForTDT": "tdt",
    "ForRNNT": "rnnt",
    "ForAudioClassification": "classifier",
    "ForSequenceClassification": "classifier",
}


@dataclass(frozen=True)
class Checkpoint:
    """One version of a model. `name` is a name on the Hub or an absolute folder."""

    name: str
    revision: str
    family: Family
    has_language_adapters: bool

    def folder(self) -> Path:
        """Where its files are on this machine, downloaded if need be."""
        if Path(self.name).is_absolute():
            if _content_hash(Path(self.name)) != self.revision:
                raise InputError(
                    f"The model folder {self.name} changed during the run, or a worker sees another "
                    "folder at that path. Run again with a finished model that every worker can read."
                )
            return Path(self.name)
        return self._downloaded(_WEIGHTS_FILES)

    def has_adapter(self, code: str) -> bool:
        """Whether a language's adapter is in its folder, once downloaded."""
        files = [name.format(code) for name in _ADAPTER_FILES]
        folder = Path(self.name) if Path(self.name).is_absolute() else self._downloaded(files)
        return any((folder / name).is_file() for name in files)

    def _downloaded(self, alternatives: list[str]) -> Path:
        from huggingface_hub import snapshot_download

        for weights in alternatives:
            with _hub_access(self.name):
                folder = snapshot_download(
                    self.name,
                    revision=self.revision,
                    allow_patterns=[*_SETTINGS_FILES, weights],
                    ignore_patterns=_NOT_NEEDED,
                )
            if any(Path(folder).glob(weights)):
                break
        return Path(folder)


def resolve(name: str, revision: str | None, family: Family | None = None) -> Checkpoint:
    """Pin a model to a version. From the Hub this fetches only config.json, or offline uses its last copy."""
    if Path(name).is_absolute():
        if revision is not None:
            raise InputError(f"The model {name} is a folder, so it has no revisions. Remove `revision`.")
        return _described(name, _content_hash(Path(name)), Path(name, "config.json"), family)
    from huggingface_hub import hf_hub_download

    with _hub_access(name):
        config_path = Path(hf_hub_download(name, "config.json", revision=revision))
    return _described(name, config_path.parent.name, config_path, family)


def _described(name: str, revision: str, config_path: Path, family: Family | None) -> Checkpoint:
    try:
        config = json.loads(config_path.read_bytes())
        architecture = str((config.get("architectures") or ["unnamed"])[0])
    except OSError, ValueError, AttributeError, LookupError, TypeError:
        raise InputError(
            f"The model {name} has no readable config.json. Name a folder written by `save_pretrained`."
        ) from None
    if config.get("quantization_config"):  # some quantizers download and run code of their own
        raise InputError(f"The model {name} is quantized, which Misheard cannot run. Use its original.")
    if family := family or next(
        (kind for end, kind in _FAMILIES.items() if architecture.endswith(end)), None
    ):
        return Checkpoint(name, revision, family, bool(config.get("adapter_attn_dim")))
    raise InputError(
        f"The model {name} has the architecture {architecture!r}, which Misheard cannot run. "
        "Give a file of its predictions instead."
    )


def _content_hash(folder: Path) -> str:
    digest = xxhash.xxh3_128()
    patterns = [*_SETTINGS_FILES, *_WEIGHTS_FILES, *(name.format("*") for name in _ADAPTER_FILES)]
    paths = {path for pattern in patterns for path in folder.glob(pattern)}
    try:
        for path in sorted(filter(Path.is_file, paths)):
            digest.update(f"{path.name!a} {path.stat().st_size}\n".encode())
            with path.open("rb") as file:
                while block := file.read(1 << 20):
                    digest.update(block)
    except OSError as error:
        raise InputError(f"The model file {error.filename} cannot be read: {error.strerror}.") from None
    return digest.hexdigest()


@contextmanager
def _hub_access(name: str) -> Iterator[None]:
    """Talk to the Hub quietly and without telemetry, and word its failures."""
    from huggingface_hub import constants, errors
    from huggingface_hub.utils.tqdm import disable_progress_bars

    constants.HF_HUB_DISABLE_TELEMETRY = True
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, _LONGEST_WAIT_SECONDS)
    disable_progress_bars()
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        yield
    except errors.HFValidationError:
        raise InputError(f"{name!r} is neither a folder nor a model name like openai/whisper-tiny.") from None
    except errors.RevisionNotFoundError:
        raise InputError(f"The model {name} has no such `revision`. Give a branch, tag or commit.") from None
    except errors.RemoteEntryNotFoundError:
        raise InputError(f"The model {name} has no config.json, so it is no transformers model.") from None
    except Exception as error:  # the Hub's client also lets out the errors of its HTTP library
        response = getattr(error, "response", None) or getattr(error.__cause__, "response", None)
        if getattr(response, "status_code", None) in (401, 403, 404):
            raise InputError(
                f"The Hugging Face Hub has no model {name!r} open to you. Check the spelling; "
                "for a private or gated model, run `hf auth login`."
            ) from None
        cause = error.strerror if isinstance(error, OSError) and error.strerror else "the Hub is out of reach"
        raise InputError(
            f"The model {name} could not be downloaded: {cause}. Try again, or name a folder that holds it."
        ) from None
