"""Finds a language among a model's own codes, which may have two letters or three."""

from collections.abc import Collection

import langcodes
from transformers.models.whisper.tokenization_whisper import LANGUAGES, TO_LANGUAGE_CODE

from misheard_ingest.errors import InputError, suggest


def find_language(language: str | None, codes: Collection[str]) -> str | None:
    """The one code that means a language given as `de`, `deu`, `de-AT`, `German` or `<|de|>`."""
    if not language or language in codes:
        return language
    alike = [code for code in codes if _base(code) == _base(language)]
    return alike[0] if len(alike) == 1 else None


def require_language(model: str, language: str | None, codes: Collection[str]) -> str:
    if not language:
        raise InputError(f"The model {model} must be told the language. Give the study or it a `language`.")
    if code := find_language(language, codes):
        return code
    names = [each for each in codes if _base(each) == _base(language)]
    names = names or [LANGUAGES.get(each, each) for each in codes]
    raise InputError(f"The model {model} has no language {language!r}. {suggest(language, names)}")


def _base(language: str) -> str:
    plain = language.strip("<|> ").casefold().replace("_", "-").partition("-")[0]
    try:
        return langcodes.standardize_tag(TO_LANGUAGE_CODE.get(plain, plain), macro=True).partition("-")[0]
    except ValueError:
        return plain
