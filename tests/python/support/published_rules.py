"""The text rules behind the real data's expected rates: OpenAI's, as transformers has them, and four more."""

from transformers.models.whisper.english_normalizer import EnglishTextNormalizer
from whisper_normalizer.english import EnglishSpellingNormalizer

ADDED = {"kinda": "kind of", "sorta": "sort of", "dunno": "do not know", "cause": "because"}


def published_normalizer():
    normalizer = EnglishTextNormalizer(EnglishSpellingNormalizer().mapping)
    normalizer.replacers = {rf"\b{word}\b": meaning for word, meaning in ADDED.items()} | normalizer.replacers
    return normalizer
