"""The paper's inputs: word numbers, six seconds of waveform, and pre-trained word vectors."""

import tempfile
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from misheard_analysis.estimator.data import Indices, Mask, Speech
from misheard_analysis.estimator.paper.network import EMBEDDING_SIZE, PADDING, UNKNOWN
from misheard_ingest.audio.clips import AudioError, Clip
from misheard_ingest.audio.decoding import load
from misheard_ingest.errors import InputError
from misheard_ingest.inference.hardware import device
from misheard_ingest.runtime.progress import progress
from misheard_ingest.scoring import normalize

RATE = 8000
N_SAMPLES = 6 * RATE
MOST_WORDS = 296
MOST_WORD_VECTORS = 100_000


@dataclass(frozen=True)
class Inputs:
    """`words` has a list a clip, of a list a model. `signal` has no columns for a text-only network."""

    words: list[list[list[str]]]
    signal: NDArray[np.float16]
    audio_errors: list[str | None]

    @classmethod
    def read(cls, speech: Speech, normalizer: str, *, with_signal: bool) -> Self:
        rows = zip(*speech.hypotheses.values(), strict=True)
        words = [[normalize(text, normalizer).split() for text in row] for row in rows]
        if with_signal:
            return cls(words, *_signals(speech.clips))
        return cls(words, np.zeros((len(words), 0), np.float16), [None] * len(words))

    @property
    def is_usable(self) -> Mask:
        return np.array([error is None for error in self.audio_errors])

    def batch(self, rows: Indices, numbers: dict[str, int]) -> tuple[Tensor, Tensor]:
        longest = min(MOST_WORDS, max(1, *(len(text) for row in rows for text in self.words[row])))
        words = np.full((len(rows), len(self.words[0]), longest), PADDING)
        for index, row in enumerate(rows):
            for model, text in enumerate(self.words[row]):
                words[index, model, : len(text)] = [numbers.get(word, UNKNOWN) for word in text[:longest]]
        return torch.from_numpy(words).to(device()), torch.tensor(self.signal[rows]).to(device()).float()


def _signals(clips: Sequence[Clip]) -> tuple[NDArray[np.float16], list[str | None]]:
    errors: list[str | None] = [None] * len(clips)
    # On disk: a corpus the size of the paper's takes 8 GB.
    with tempfile.TemporaryFile() as file, progress("Reading audio", len(clips)) as advance:
        signals = np.memmap(file, np.float16, "w+", shape=(len(clips), N_SAMPLES))
        for row, clip in enumerate(clips):
            try:
                samples = load(clip).resampled(RATE)[:N_SAMPLES]
                if len(samples):
                    signals[row, : len(samples)] = (samples - samples.mean()) / max(
                        float(samples.std()), 1e-5
                    )
            except AudioError as error:
                errors[row] = error.reason
            advance(1)
    return signals, errors


def vocabulary_of(texts: Iterable[list[str]], pretrained: Iterable[str]) -> list[str]:
    """Words met only once stay unknown, so that the unknown word is learnt too."""
    counts = Counter(word for text in texts for word in text)
    return sorted({word for word, count in counts.items() if count > 1}.union(pretrained))


def word_numbers(vocabulary: list[str]) -> dict[str, int]:
    return {word: number for number, word in enumerate(vocabulary, UNKNOWN + 1)}


def read_word_vectors(path: Path) -> dict[str, NDArray[np.float32]]:
    """The first words of a text file from GloVe, word2vec or fastText: a word and its numbers a line."""
    vectors: dict[str, NDArray[np.float32]] = {}
    try:
        with path.open(encoding="utf-8-sig") as lines:
            for number, line in enumerate(lines, 1):
                word, *values = line.rstrip().split(" ")
                if not word or (number == 1 and len(values) == 1):  # word2vec's header
                    continue
                vector = np.array(values, np.float32)
                if len(vector) != EMBEDDING_SIZE or not np.isfinite(vector).all():
                    raise InputError(
                        f"{path}, line {number:,}: {word[:40]!r} has {np.isfinite(vector).sum()} numbers. "
                        f"The paper's network takes word vectors of {EMBEDDING_SIZE}."
                    )
                vectors.setdefault(word.lower(), vector)
                if len(vectors) == MOST_WORD_VECTORS:
                    break
    except OSError as error:
        raise InputError(f"The word vectors {path} cannot be read: {error.strerror}.") from None
    except ValueError:
        vectors = {}
    if not vectors:
        raise InputError(
            f"{path} holds no word vectors as text: give a word and {EMBEDDING_SIZE} numbers a line."
        )
    return vectors
