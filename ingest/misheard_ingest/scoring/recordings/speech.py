"""What a model wrote for a recording, and where in it each scored word came from."""

import functools
import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import regex
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from misheard_ingest.scoring.alignment import numbered
from misheard_ingest.scoring.languages.scripts import UNSPACED, has_unspaced
from misheard_ingest.scoring.text.memo import Memo
from misheard_ingest.scoring.text.normalizers import normalizer_for
from misheard_ingest.turns import SENTENCE_END

Indices = NDArray[np.int64]

_CHUNK = re.compile(r"\s*\S+\s*")
_UNSPACED_CHUNK = regex.compile(rf"\s*(?:(?={UNSPACED})\X\p{{P}}*|[^\s{UNSPACED}]+)\s*", regex.V1)


@dataclass(frozen=True)
class Heard:
    """A model's text for one recording. The arrays have a value for each of the pieces that it joins."""

    text: str
    offsets: Indices
    """Where each starts in the text."""
    starts: NDArray[np.float64] | None = None
    speakers: Indices | None = None


class Words:
    """A model's words as they were scored, each traced to the chunk between spaces that it came from."""

    def __init__(self, heard: Heard, scored: list[str], normalizer: str, language: str) -> None:
        self.scored = scored
        self._heard = heard
        self._chunks = (_UNSPACED_CHUNK if has_unspaced(heard.text) else _CHUNK).findall(heard.text)
        self._edges = np.concatenate([[0], np.cumsum(_lengths(self._chunks))])
        alone = list(map(_words_alone(normalizer, language), self._chunks))
        chunk_of = np.repeat(np.arange(len(alone)), _lengths(alone))
        # Normalising a chunk alone gives nearly the same words, but a number may span several.
        nearest = _counterparts(scored, list(chain.from_iterable(alone)))
        self._chunk_of: Indices = np.append(chunk_of, max(len(alone) - 1, 0))[nearest]

    @functools.cached_property
    def _piece_of(self) -> Indices:
        return np.searchsorted(self._heard.offsets, self._edges[self._chunk_of], "right") - 1

    @functools.cached_property
    def starts(self) -> NDArray[np.float64] | None:
        return None if self._heard.starts is None else self._heard.starts[self._piece_of]

    @property
    def speakers(self) -> Indices | None:
        return None if self._heard.speakers is None else self._heard.speakers[self._piece_of]

    def starts_a_sentence(self, word: int) -> bool:
        chunk = self._chunk_of[word] if word < len(self.scored) else len(self._chunks)
        return bool(chunk and SENTENCE_END.search(self._chunks[chunk - 1]))

    def texts(self, turn_of: Indices, n_turns: int) -> list[str]:
        """Each turn's part of the text as it was written. `turn_of` has each scored word's turn."""
        parts: list[list[str]] = [[] for _ in range(n_turns)]
        firsts = np.flatnonzero(np.diff(turn_of, prepend=-1))
        cuts = [0, *self._edges[self._chunk_of[firsts[1:]]].tolist(), len(self._heard.text)]
        for turn, start, end in zip(turn_of[firsts].tolist() or [0], cuts, cuts[1:], strict=False):
            parts[turn].append(self._heard.text[start:end].strip())
        return [" ".join(filter(None, each)) for each in parts]


@functools.cache
def _words_alone(normalizer: str, language: str) -> Callable[[str], list[str]]:
    return Memo(normalizer_for(normalizer, language)).__getitem__


def _lengths(items: list[str] | list[list[str]]) -> Indices:
    return np.fromiter(map(len, items), np.int64, len(items))


def _counterparts(words: list[str], others: list[str]) -> Indices:
    """For each word, the position of the other that stands for it. Surplus others join the word after."""
    positions = np.arange(len(words))
    if words == others:
        return positions
    blocks: list[Any] = Levenshtein.opcodes(*numbered(words, others), score_hint=len(words) // 32).as_list()
    surplus = 0
    for kind, start, end, other_start, other_end in blocks:
        if kind == "insert":  # "twenty five" is "25": the word starts at "twenty"
            surplus = other_end - other_start
            continue
        positions[start:end] = other_start if kind == "delete" else np.arange(other_start, other_end)
        if kind == "replace":
            positions[start] -= surplus
        surplus = 0
    return positions
