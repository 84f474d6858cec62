"""One model's word errors, unfolded from its stored alignments."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from misheard_analysis.words.vocabulary import NO_WORD, Vocabulary, bytes_of, words_at


@dataclass(frozen=True)
class Texts:
    """The words of a text for each utterance, end to end. `starts` also has the end of the last."""

    words: np.ndarray
    starts: np.ndarray

    @classmethod
    def of(cls, lists: pa.Array) -> Texts:
        return cls(lists.values.to_numpy(), lists.offsets.to_numpy())

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.diff(self.starts)

    def word_counts(self, n_words: int) -> np.ndarray:
        """How often each word of the vocabulary is said."""
        return np.pad(self._word_counts, (0, n_words - len(self._word_counts)))

    @cached_property
    def _word_counts(self) -> np.ndarray:
        return np.bincount(self.words)

    def spread(self, values: np.ndarray) -> np.ndarray:
        """Each utterance's value, for each of its words."""
        return np.repeat(values, self.lengths)

    def words_of(self, utterance: int) -> np.ndarray:
        return self.words[self.starts[utterance] : self.starts[utterance + 1]]


@dataclass(frozen=True)
class Errors:
    """`reference` is what this model was scored against. The other arrays have a value for each error.

    `said` is NO_WORD for an insertion and `heard` for a deletion. `said_at` and `heard_at` count words from
    the first utterance on; where there is no word, they point to the next. A stretch is errors in a row.
    """

    reference: Texts
    utterance: np.ndarray
    stretch: np.ndarray
    said: np.ndarray
    heard: np.ndarray
    said_at: np.ndarray
    heard_at: np.ndarray

    @classmethod
    def unfold(
        cls,
        reference: Texts,
        hypotheses: pa.ChunkedArray,
        alignments: pa.ChunkedArray,
        vocabulary: Vocabulary,
    ) -> Errors:
        letters, starts = bytes_of(alignments)
        steps = np.flatnonzero(letters != ord("C"))
        utterance = np.repeat(np.arange(len(starts) - 1, dtype=np.int32), np.diff(steps.searchsorted(starts)))
        is_said, is_heard = letters[steps] != ord("I"), letters[steps] != ord("D")
        said_at, heard_at = (steps - np.cumsum(~has) + ~has for has in (is_said, is_heard))
        said, heard = np.full((2, len(steps)), NO_WORD, np.int32)
        said[is_said] = reference.words[said_at[is_said]]
        heard[is_heard] = vocabulary.number(words_at(hypotheses, heard_at[is_heard]))
        is_first = (np.diff(steps, prepend=-2) != 1) | (np.diff(utterance, prepend=-1) != 0)
        return cls(
            reference, utterance, np.cumsum(is_first, dtype=np.int32) - 1, said, heard, said_at, heard_at
        )

    def __len__(self) -> int:
        return len(self.utterance)

    @cached_property
    def is_insertion(self) -> np.ndarray:
        return np.asarray(self.said == NO_WORD)

    @cached_property
    def is_deletion(self) -> np.ndarray:
        return np.asarray(self.heard == NO_WORD)

    def per_utterance(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.utterance, values, len(self.reference.starts) - 1)

    def in_stretch(self, values: np.ndarray) -> np.ndarray:
        """For each error, the sum over its stretch."""
        return np.bincount(self.stretch, values).take(self.stretch)


def groups(keys: np.ndarray) -> list[np.ndarray]:
    """The places of each run of equal keys."""
    return np.split(np.arange(len(keys)), np.flatnonzero(np.diff(keys)) + 1) if len(keys) else []
