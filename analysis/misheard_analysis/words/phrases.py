"""The words that a model missed, or those that it invented, and the phrases that they make."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from misheard_analysis.words.errors import Errors, Texts

Side = Literal["missed", "invented"]
SIDES: tuple[Side, ...] = ("missed", "invented")
MIN_TIMES = 5
MAX_WORDS = 10
_MIN_LIFT = 2  # words make a phrase only if they go wrong together more than chance has them


@dataclass(frozen=True)
class WrongWords:
    """`error` is each word's place among the model's errors. `has_next`: the next one follows it."""

    words: np.ndarray
    error: np.ndarray
    has_next: np.ndarray

    @classmethod
    def of(cls, errors: Errors, side: Side, among: np.ndarray) -> WrongWords:
        words, is_absent = (
            (errors.said, errors.is_insertion) if side == "missed" else (errors.heard, errors.is_deletion)
        )
        error = np.flatnonzero(among & ~is_absent)
        at = (errors.said_at if side == "missed" else errors.heard_at)[error]
        has_next = (np.diff(at, append=-1) == 1) & (np.diff(errors.stretch[error], append=-1) == 0)
        return cls(words[error], error, has_next)

    def starts_of(self, phrase: Sequence[int]) -> np.ndarray:
        """Where all of the phrase is wrong."""
        order, words = self._by_word
        ids = np.array(phrase, words.dtype)
        low, high = words.searchsorted(ids), words.searchsorted(ids + 1)
        rarest = int(np.argmin(high - low))
        starts = order[low[rarest] : high[rarest]] - rarest
        starts = starts[(starts >= 0) & (starts + len(phrase) <= len(words))]
        for offset, word in enumerate(phrase):
            is_last = offset == len(phrase) - 1
            starts = starts[
                (self.words[starts + offset] == word) & (self.has_next[starts + offset] | is_last)
            ]
        return np.asarray(starts)

    def errors_of(self, phrase: Sequence[int]) -> np.ndarray:
        return np.asarray(self.error[np.unique(covered(self.starts_of(phrase), len(phrase)))])

    @cached_property
    def _by_word(self) -> tuple[np.ndarray, np.ndarray]:
        keys = np.sort(self.words.astype(np.int64) << 32 | np.arange(len(self.words)))
        return (keys & 0xFFFFFFFF).astype(np.int32), (keys >> 32).astype(np.int32)


@dataclass(frozen=True)
class Phrases:
    """Those of one length that are wrong at least MIN_TIMES, a row each.

    `n_wrong` counts every wrong phrase of that length, however rare. From two words up, `reference_at` has
    each place where the references have one, and `reference_phrase` its row.
    """

    words: np.ndarray
    times: np.ndarray
    n_wrong: int
    reference_at: np.ndarray
    reference_phrase: np.ndarray

    @property
    def length(self) -> int:
        return int(self.words.shape[1])

    def in_references(self, values: np.ndarray | None = None) -> np.ndarray:
        return np.bincount(self.reference_phrase, values, len(self.times))


def frequent_phrases(wrong: WrongWords, reference: Texts, n_words: int) -> Iterator[Phrases]:
    """Single words first. Only a frequent phrase is lengthened, so the work falls quickly with length."""
    word_times = np.bincount(wrong.words, minlength=n_words)
    words = np.flatnonzero(word_times >= MIN_TIMES)[:, None]
    if not len(words):
        return
    # A single word's number is its id, and it needs no search: its counts are those of the vocabulary.
    yield Phrases(words, word_times[words[:, 0]], len(wrong.words), *np.empty((2, 0), int))
    words, runs = np.arange(n_words)[:, None], np.ones(len(wrong.words), bool)
    at, phrase = np.arange(len(wrong.words)), wrong.words
    said_has_next = np.ones(len(reference.words) + 1, bool)
    said_has_next[reference.starts - 1] = False
    for length in range(1, MAX_WORDS):
        runs = runs[1:] & wrong.has_next[: len(runs) - 1]
        at, keys = _lengthened(at, phrase, length, wrong.words, wrong.has_next)
        distinct, times = np.unique(keys, return_counts=True)
        longer = np.column_stack([words[distinct >> 32], distinct & 0xFFFFFFFF])
        by_chance = runs.sum() * (word_times[longer] / len(wrong.words)).prod(axis=1)
        is_kept = times >= np.maximum(MIN_TIMES, _MIN_LIFT * by_chance)
        if not is_kept.any():
            return
        distinct, words = distinct[is_kept], longer[is_kept]
        at, phrase = _known(at, places_in(distinct, keys))
        if length == 1:
            is_first, is_second = (np.bincount(ids, minlength=n_words) > 0 for ids in words.T)
            said_at = np.flatnonzero(is_first.take(reference.words[:-1]))
            said_at = said_at[is_second.take(reference.words[said_at + 1])]
            said = reference.words[said_at]
        said_at, keys = _lengthened(said_at, said, length, reference.words, said_has_next)
        said_at, said = _known(said_at, places_in(distinct, keys))
        yield Phrases(words, times[is_kept], int(runs.sum()), said_at, said)


def covered(starts: np.ndarray, length: int) -> np.ndarray:
    """A row for each start: the places of a phrase's words."""
    return np.asarray(starts[:, None] + np.arange(length))


def places_in(distinct: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """-1 for a key that is not there."""
    return np.asarray(pc.index_in(pa.array(keys), pa.array(distinct)).fill_null(-1))


def _known(at: np.ndarray, phrase: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    is_known = phrase >= 0
    return at[is_known], phrase[is_known]


def _lengthened(
    at: np.ndarray, phrase: np.ndarray, length: int, words: np.ndarray, has_next: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    goes_on = has_next[at + (length - 1)]
    at = at[goes_on]
    return at, phrase[goes_on].astype(np.int64) << 32 | words[at + length]
