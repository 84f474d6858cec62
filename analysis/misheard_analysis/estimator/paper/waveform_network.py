"""Runs the networks of estimators saved with no `recipe`. They read the raw waveform, and are not trained."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from misheard_analysis.estimator.paper.inputs import Batch
from misheard_analysis.estimator.paper.parts import Heads, Output, WordFilters, by_model
from misheard_analysis.estimator.paper.vocabulary import EMBEDDING_SIZE, PADDING, UNKNOWN, Vocabulary
from misheard_ingest.audio.clips import Audio

RATE = 8000
N_SAMPLES = 6 * RATE


def waveform(audio: Audio) -> tuple[NDArray[np.float32], float]:
    samples, padded = audio.resampled(RATE)[:N_SAMPLES], np.zeros(N_SAMPLES, np.float32)
    if len(samples):
        padded[: len(samples)] = (samples - samples.mean()) / max(float(samples.std()), 1e-5)
    return padded, 1


def _dense(n_in: int, n_out: int) -> nn.Module:
    return nn.Sequential(
        nn.Identity(), nn.Linear(n_in, n_out), nn.ReLU()
    )  # the weights are saved by position


class _TextBranch(nn.Module):
    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.embedding = nn.Embedding(UNKNOWN + 1 + len(vocabulary.words), EMBEDDING_SIZE)
        self.filters, self.a2, self.a3 = WordFilters(256), _dense(1280, 256), _dense(256, 128)

    def forward(self, words: Tensor) -> dict[str, Tensor]:
        texts, positions = (words != PADDING).nonzero(as_tuple=True)
        found = self.filters(self.embedding(words[texts, positions]), texts)
        a1 = found.new_zeros(len(words), 1280).scatter_reduce(
            0, texts[:, None].expand_as(found), found, "amax"
        )
        a2 = self.a2(a1)
        return {"A1": a1, "A2": a2, "A3": self.a3(a2)}


def _convolution(n_in: int, n_out: int, size: int = 3, stride: int = 1) -> list[nn.Module]:
    convolve = nn.Conv2d(n_in, n_out, (1, size), (1, stride), (0, (size - stride + 1) // 2), bias=False)
    return [convolve, nn.BatchNorm2d(n_out), nn.ReLU(inplace=True)]


class _SignalBranch(nn.Module):
    """M18 of Dai et al. (2017)."""

    def __init__(self) -> None:
        super().__init__()
        layers, width = _convolution(1, 64, size=80, stride=4), 64
        for channels in (64, 128, 256, 512):
            layers.append(nn.MaxPool2d((1, 4)))
            for _ in range(4):
                layers += _convolution(width, channels)
                width = channels
        self.m18 = nn.Sequential(*layers)
        self.m18.to(memory_format=torch.channels_last)
        self.b2, self.b3, self.b4 = _dense(512, 512), _dense(512, 256), _dense(256, 128)

    def forward(self, signal: Tensor) -> dict[str, Tensor]:
        b1 = self.m18(signal[:, None, :, None].permute(0, 3, 1, 2)).float().mean((2, 3))
        b2 = self.b2(b1)
        b3 = self.b3(b2)
        return {"B1": b1, "B2": b2, "B3": b3, "B4": self.b4(b3)}


class WaveformNetwork(Heads):
    def __init__(
        self, inputs: str, vocabulary: Vocabulary, wer_values: Sequence[float], n_classes: Sequence[int]
    ) -> None:
        super().__init__(wer_values, n_classes)
        self.text = None if inputs == "signal" else _TextBranch(vocabulary)
        self.signal = None if inputs == "text" else _SignalBranch()
        self.c2 = _dense(256 if inputs == "both" else 128, 128)

    def forward(self, batch: Batch) -> Output:
        text = self.text(batch.words[..., 0].flatten(0, 1)) if self.text else {}
        layers = by_model(text, self.signal(batch.signal) if self.signal else {}, batch.words.shape[:2])
        layers["C2"] = self.c2(layers["C1"])
        return Output(self.answers(layers["C2"]), layers)
