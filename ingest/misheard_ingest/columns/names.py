"""Comparing the names of columns and files, however they are spelled."""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from unicodedata import normalize

_SINGULAR = {"ids": "id"}


@lru_cache(maxsize=4096)
def words(name: str) -> tuple[str, ...]:
    """`speakerId`, `Speaker ID` and `speaker_ids` all give speaker, id. `Durée` gives duree."""
    plain = normalize("NFC", re.sub("[\u0300-\u036f]", "", normalize("NFKD", name)))
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})", " ", plain)
    return tuple(_SINGULAR.get(word, word) for word in re.findall(r"[^\W_]+", spaced.casefold()))


def key(name: str) -> str:
    return "_".join(words(name))


def has_word(name: str, vocabulary: Collection[str]) -> bool:
    """A number after the word does not count: `hyp2` has hyp."""
    return any(word in vocabulary or word.rstrip("0123456789") in vocabulary for word in words(name))


def named(columns: Iterable[str], names: Sequence[str]) -> list[str]:
    """The columns that have one of these names, the likeliest first."""
    return sorted(
        (column for column in columns if key(column) in names), key=lambda each: names.index(key(each))
    )


def without_words(name: str, vocabulary: Collection[str]) -> str:
    """The name less these words, with its own punctuation: `hyp_whisper-v3` gives `whisper-v3`."""
    pieces = re.findall(r"([\W_]*)([^\W_]+)", name)
    kept = [(gap, piece) for gap, piece in pieces if not all(word in vocabulary for word in words(piece))]
    return "".join(gap + piece if index else piece for index, (gap, piece) in enumerate(kept))


def subject(name: str, suffixes: Collection[str]) -> str:
    """What an id is the id of: `speaker_id`, `SpeakerNo` and `speakerid` all give speaker."""
    rest = "_".join(word for word in words(name) if word not in suffixes)
    return re.sub(r"(?<=\w{3})id$|(?<=[^\x00-\x7f])id$", "", rest)
