"""The named normalisers, and which rules each applies to a language."""

import functools
import unicodedata
from importlib.metadata import version

from misheard_ingest.errors import InputError, suggest
from misheard_ingest.scoring.languages.codes import language_code
from misheard_ingest.scoring.languages.detection import Usual, language_of
from misheard_ingest.scoring.languages.scripts import has_other_script, split_unspaced
from misheard_ingest.scoring.text.basic import Basic
from misheard_ingest.scoring.text.english.rules import English
from misheard_ingest.scoring.text.whisper import WhisperEnglish, without_brackets
from misheard_ingest.scoring.words import Normalizer

NORMALIZERS = ("english", "whisper", "basic", "none")

_RULES_VERSION = 2


def check_name(name: str) -> None:
    if name not in NORMALIZERS:
        raise InputError(f"There is no `normalizer: {name}`. {suggest(name, NORMALIZERS)}")


def normalizer_version(name: str) -> str:
    check_name(name)
    if name == "whisper":
        return f"OpenAI's rules, from whisper-normalizer {version('whisper-normalizer')}"
    return (
        "none"
        if name == "none"
        else f"misheard rules {_RULES_VERSION}, Unicode {unicodedata.unidata_version}"
    )


def normalize(text: str, normalizer: str, language: str | None = None) -> str:
    """The words of one text joined by spaces, as `score` gives them for a reference."""
    check_name(normalizer)
    code = language_code(language) or judged_language(text, normalizer, Usual())
    return " ".join(normalizer_for(normalizer, code)(text))


def judged_language(reference: str, name: str, usual: Usual) -> str:
    """The language whose rules a reference and all its hypotheses get, where none is stated."""
    if name == "none" or (name == "whisper" and not has_other_script(reference)):
        return usual.language  # published rates use one rule set for a whole test set
    return language_of(reference, usual)


@functools.cache
def normalizer_for(name: str, language: str) -> Normalizer:
    if name == "none":
        return _as_written
    if name == "whisper":
        return WhisperEnglish() if language == "en" else _whisper_basic
    return English() if name == "english" and language == "en" else Basic(language)


def for_hypotheses(normalizer: Normalizer, reference: str) -> Normalizer:
    return (
        functools.partial(normalizer, reference=reference) if isinstance(normalizer, English) else normalizer
    )


def forgives_wording(name: str, language: str) -> bool:
    """Whether words that are read alike count as the same. Otherwise only equal words do."""
    return name == "english" or (name == "basic" and language != "en")


def _whisper_basic(text: str) -> list[str]:
    from whisper_normalizer.basic import BasicTextNormalizer

    return _as_written(BasicTextNormalizer()(without_brackets(text)))


def _as_written(text: str) -> list[str]:
    return split_unspaced(text).split()
