"""What the networks read of each utterance: its hypotheses' words, and six seconds of its signal."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from misheard_analysis.estimator.data import Floats, Indices, Mask, Speech
from misheard_analysis.estimator.paper.vocabulary import CODE_SIZE, PADDING, Vocabulary
from misheard_ingest.audio.clips import Audio, AudioError
from misheard_ingest.audio.decoding import load
from misheard_ingest.inference.hardware import device
from misheard_ingest.runtime.progress import progress
from misheard_ingest.scoring import normalize

MOST_WORDS = 296

# Gives a signal that has the same shape for any audio, and the share of the audio that is speech.
FrontEnd = Callable[[Audio], tuple[NDArray[np.float32], float]]


@dataclass(frozen=True)
class Batch:
    words: Tensor  # utterances by models by positions by a word's code
    signal: Tensor
    lengths: Tensor  # utterances by models by four: words, letters, seconds, and seconds of speech


@dataclass(frozen=True)
class Inputs:
    """`words` has a list a clip, of a list a model. `seconds` has each clip's length and its speech's."""

    words: list[list[list[str]]]
    signal: NDArray[np.float16]
    seconds: Floats
    audio_errors: list[str | None]

    @classmethod
    def read(cls, speech: Speech, normalizer: str, front_end: FrontEnd | None) -> Self:
        """Without a front end, the audio is not opened."""
        rows = zip(*speech.hypotheses.values(), strict=True)
        words = [[normalize(text, normalizer).split() for text in row] for row in rows]
        seconds = np.zeros((len(words), 2))
        errors: list[str | None] = [None] * len(words)
        if front_end is None:
            return cls(words, np.zeros((len(words), 0), np.float16), seconds, errors)
        shape = front_end(Audio(np.zeros(1, np.float32), 16_000, 1))[0].shape
        # On disk: a corpus the size of the paper's takes 3 GB.
        with tempfile.TemporaryFile() as file, progress("Reading audio", len(words)) as advance:
            signal = np.memmap(file, np.float16, "w+", shape=(len(words), *shape))
            for row, clip in enumerate(speech.clips):
                try:
                    audio = load(clip)
                    signal[row], speech_share = front_end(audio)
                    seconds[row] = np.array([1, speech_share]) * len(audio.samples) / audio.sample_rate
                except AudioError as error:
                    errors[row] = error.reason
                advance(1)
        return cls(words, signal, seconds, errors)

    @property
    def is_usable(self) -> Mask:
        return np.array([error is None for error in self.audio_errors])

    def batch(self, rows: Indices, vocabulary: Vocabulary) -> Batch:
        longest = min(MOST_WORDS, max(1, *(len(text) for row in rows for text in self.words[row])))
        words = np.full((len(rows), len(self.words[0]), longest, CODE_SIZE), PADDING)
        lengths = np.zeros((*words.shape[:2], 4), np.float32)
        for index, row in enumerate(rows):
            for model, text in enumerate(self.words[row]):
                lengths[index, model] = [len(text), sum(map(len, text)), *self.seconds[row]]
                if text:
                    words[index, model, : len(text)] = [vocabulary.code(word) for word in text[:longest]]
        parts = (
            torch.from_numpy(words),
            torch.from_numpy(self.signal[rows]).float(),
            torch.from_numpy(lengths),
        )
        return Batch(*(part.to(device()) for part in parts))
