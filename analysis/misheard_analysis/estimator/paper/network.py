"""The paper's Figure 1, made to learn from a few hours of speech. docs/paper_network.md lists the changes."""

from collections.abc import Sequence
from math import comb

import torch
from torch import Tensor, nn

from misheard_analysis.estimator.paper.inputs import Batch
from misheard_analysis.estimator.paper.parts import WINDOWS, Heads, Output, WordFilters, by_model
from misheard_analysis.estimator.paper.spectra import N_BANDS
from misheard_analysis.estimator.paper.vocabulary import EMBEDDING_SIZE, PADDING, UNKNOWN, Vocabulary

WORD_FILTERS = 64  # for each window
SPECTRUM_FILTERS, TIME_FILTERS = 16, 96
DROPOUT = 0.2
WORD_DROPOUT = 0.1  # the share of words that training takes as unknown, leaving only their spelling
TYPICAL_LENGTHS = (6, 24, 4, 2)  # as in `Batch.lengths`
LENGTHS_READ = {"text": [0, 1], "signal": [2, 3], "both": [0, 1, 2, 3]}


def _dense(n_in: int, n_out: int) -> nn.Module:
    return nn.Sequential(nn.Dropout(DROPOUT), nn.Linear(n_in, n_out), nn.LayerNorm(n_out), nn.ReLU())


class TextBranch(nn.Module):
    """Kim's (2014) sentence CNN, on words and their spelling. It averages, as WER is a share of words."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__()
        n_words, n_ngrams = (UNKNOWN + 1 + len(each) for each in (vocabulary.words, vocabulary.ngrams))
        self.embedding = nn.Embedding(n_words, EMBEDDING_SIZE)
        self.spelling = nn.EmbeddingBag(n_ngrams, EMBEDDING_SIZE, padding_idx=PADDING)
        for table in (self.embedding, self.spelling):
            nn.init.normal_(table.weight, std=0.25)
        self.dropout, self.filters = nn.Dropout(DROPOUT), WordFilters(WORD_FILTERS)
        self.is_wrong = nn.Linear(WORD_FILTERS * len(WINDOWS), 1)
        self.a2, self.a3 = _dense(WORD_FILTERS * len(WINDOWS), 256), _dense(256, 128)

    def forward(self, words: Tensor) -> tuple[dict[str, Tensor], Tensor]:
        """The layers, and for each word of the texts in turn, the logit that it is wrong."""
        is_word = words[:, :, 0] != PADDING
        texts, codes = is_word.nonzero()[:, 0], words[is_word]
        numbers = codes[:, 0]
        if self.training:
            numbers = numbers.masked_fill(torch.rand_like(numbers.float()) < WORD_DROPOUT, UNKNOWN)
        found = self.filters(self.dropout(self.embedding(numbers) + self.spelling(codes[:, 1:])), texts)
        sums = found.new_zeros(len(words), found.shape[1]).index_add(0, texts, found)
        a1 = sums / is_word.sum(1, keepdim=True).clamp(min=1)
        a2 = self.a2(a1)
        return {"A1": a1, "A2": a2, "A3": self.a3(a2)}, self.is_wrong(self.dropout(found))[:, 0].float()


def _convolution(n_in: int, n_out: int, size: tuple[int, int], stride: tuple[int, int]) -> nn.Module:
    convolve = nn.Conv2d(n_in, n_out, size, stride, (size[0] // 2, size[1] // 2), bias=False)
    return nn.Sequential(convolve, nn.BatchNorm2d(n_out), nn.ReLU(inplace=True))


class SignalBranch(nn.Module):
    """Convolutions over time and frequency, then over time, then each filter's mean and spread."""

    def __init__(self) -> None:
        super().__init__()
        self.over_spectrum = nn.Sequential(
            _convolution(1, SPECTRUM_FILTERS, (5, 5), (2, 2)),
            _convolution(SPECTRUM_FILTERS, SPECTRUM_FILTERS, (3, 3), (1, 2)),
        )
        # Two-dimensional with a height of one, because only those have the fast channels-last layout.
        self.over_time = nn.Sequential(
            _convolution(SPECTRUM_FILTERS * N_BANDS // 4, TIME_FILTERS, (1, 3), (1, 1)),
            *(_convolution(TIME_FILTERS, TIME_FILTERS, (1, 3), (1, stride)) for stride in (2, 1, 1)),
        )
        self.b2, self.b3, self.b4 = _dense(2 * TIME_FILTERS, 256), _dense(256, 256), _dense(256, 128)

    def forward(self, spectra: Tensor) -> dict[str, Tensor]:
        frames = self.over_spectrum(spectra[..., None].permute(0, 3, 1, 2)).permute(0, 2, 3, 1).flatten(2)
        found = self.over_time(frames[:, None].permute(0, 3, 1, 2)).float()[:, :, 0]
        mean = found.mean(2)
        b1 = torch.cat([mean, ((found - mean[..., None]).square().mean(2) + 1e-4).sqrt()], 1)
        b2 = self.b2(b1)
        b3 = self.b3(b2)
        return {"B1": b1, "B2": b2, "B3": b3, "B4": self.b4(b3)}


class Pace(nn.Module):
    """Weighs the lengths and their ratios, such as words a second, which averages over time cannot show."""

    def __init__(self, inputs: str) -> None:
        super().__init__()
        self.read = LENGTHS_READ[inputs]
        self.weigh = nn.Linear(len(self.read) + comb(len(self.read), 2), 128)

    def forward(self, lengths: Tensor) -> Tensor:
        logs = (lengths / lengths.new_tensor(TYPICAL_LENGTHS) + 0.1).log()[..., self.read]
        first, second = torch.triu_indices(len(self.read), len(self.read), 1)
        weighed: Tensor = self.weigh(torch.cat([logs, 2 * (logs[..., first] - logs[..., second])], 2))
        return weighed


class Network(nn.Module):
    def __init__(
        self, inputs: str, vocabulary: Vocabulary, wer_values: Sequence[float], n_classes: Sequence[int]
    ) -> None:
        super().__init__()
        self.text = None if inputs == "signal" else TextBranch(vocabulary)
        self.signal = None if inputs == "text" else SignalBranch()
        self.join = nn.Sequential(nn.Dropout(DROPOUT), nn.Linear(256 if inputs == "both" else 128, 128))
        self.pace, self.c2 = Pace(inputs), nn.Sequential(nn.LayerNorm(128), nn.ReLU())
        self.heads = Heads(wer_values, n_classes)
        # The text branch soon knows the training set by heart, so the signal's must also answer alone.
        self.signal_heads = Heads(wer_values, n_classes) if inputs == "both" else None

    def forward(self, batch: Batch) -> Output:
        text, wrong_word_logits = self.text(batch.words.flatten(0, 1)) if self.text else ({}, None)
        layers = by_model(text, self.signal(batch.signal) if self.signal else {}, batch.words.shape[:2])
        layers["C2"] = self.c2(self.join(layers["C1"]) + self.pace(batch.lengths))
        by_signal = self.signal_heads.answers(layers["B4"]) if self.signal_heads else None
        return Output(self.heads.answers(layers["C2"]), layers, by_signal, wrong_word_logits)
