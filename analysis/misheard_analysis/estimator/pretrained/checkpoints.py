"""Names the pre-trained models that the default estimator consults, and pins their versions."""

from dataclasses import dataclass
from typing import Any, Self

from misheard_analysis.estimator.pretrained.language_model import LanguageModel
from misheard_ingest.errors import InputError
from misheard_ingest.inference.checkpoint import Checkpoint, Family, resolve
from misheard_ingest.inference.languages import find_language
from misheard_ingest.inference.loading import choose_adapter

CTC = "nvidia/parakeet-ctc-0.6b"
WHISPER = "openai/whisper-small"
STAND_IN = "openai/whisper-base"
LANGUAGE_MODEL = "distilbert/distilgpt2"


@dataclass(frozen=True)
class Pretrained:
    """The listeners are `ctc` and any `whisper`. Formats 1 and 2 have no `ctc_guesses`: see `Guesses`."""

    ctc: Checkpoint
    whisper: Checkpoint | None
    language_model: LanguageModel
    language: str
    ctc_guesses: bool = True

    @property
    def adapter(self) -> str | None:
        """An MMS model's. Formats 1 and 2 learnt from its default one."""
        is_chosen = self.ctc.has_language_adapters and self.ctc_guesses
        return choose_adapter(self.ctc, self.language) if is_chosen else None

    @classmethod
    def named(
        cls,
        ctc: str = CTC,
        whisper: str | None = None,
        language_model: str = LANGUAGE_MODEL,
        language: str = "en",
    ) -> Self:
        """From names on the Hugging Face Hub, or absolute folders.

        Whisper adds nothing to the default CTC model on English, and so by default listens only otherwise.
        """
        if whisper is None and (ctc != CTC or not find_language(language, ["en"])):
            whisper = WHISPER
        speech_models = _resolved(ctc, "ctc"), _resolved(whisper, "whisper") if whisper else None
        return cls(*speech_models, LanguageModel.named(language_model), language)

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        speech_models = Checkpoint(**saved["ctc"]), saved["whisper"] and Checkpoint(**saved["whisper"])
        language_model = LanguageModel(**saved["language_model"])
        return cls(*speech_models, language_model, saved["language"], saved.get("ctc_guesses", False))


def _resolved(name: str, family: Family) -> Checkpoint:
    checkpoint = resolve(name, None)
    if checkpoint.family != family:
        raise InputError(f"The estimator needs a {family} model where {name} is named. Choose another.")
    return checkpoint
