"""Names the pre-trained models that the default estimator consults, and pins their versions."""

from dataclasses import dataclass
from typing import Any, Self

from misheard_analysis.estimator.pretrained.language_model import LanguageModel
from misheard_ingest.errors import InputError
from misheard_ingest.inference.checkpoint import Checkpoint, Family, resolve

CTC = "facebook/wav2vec2-base-960h"
WHISPER = "openai/whisper-small"
LANGUAGE_MODEL = "openai-community/gpt2"


@dataclass(frozen=True)
class Pretrained:
    """`language` is what Whisper is told to expect."""

    ctc: Checkpoint
    whisper: Checkpoint
    language_model: LanguageModel
    language: str

    @classmethod
    def named(
        cls,
        ctc: str = CTC,
        whisper: str = WHISPER,
        language_model: str = LANGUAGE_MODEL,
        language: str = "en",
    ) -> Self:
        """From names on the Hugging Face Hub, or absolute folders."""
        speech_models = _resolved(ctc, "ctc"), _resolved(whisper, "whisper")
        return cls(*speech_models, LanguageModel.named(language_model), language)

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        speech_models = Checkpoint(**saved["ctc"]), Checkpoint(**saved["whisper"])
        return cls(*speech_models, LanguageModel(**saved["language_model"]), saved["language"])


def _resolved(name: str, family: Family) -> Checkpoint:
    checkpoint = resolve(name, None)
    if checkpoint.family != family:
        raise InputError(f"The estimator needs a {family} model where {name} is named. Choose another.")
    return checkpoint
