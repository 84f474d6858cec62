"""What every recipe of the network has: Kim's (2014) convolutions over words, and the paper's outputs."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from misheard_analysis.estimator.paper.vocabulary import EMBEDDING_SIZE

WINDOWS = (1, 3, 5, 7, 9)


class WordFilters(nn.ModuleList):
    def __init__(self, n_each: int) -> None:
        super().__init__(nn.Linear(size * EMBEDDING_SIZE, n_each) for size in WINDOWS)

    def forward(self, vectors: Tensor, texts: Tensor) -> Tensor:
        """Every filter's response at each word, given the words in order and each one's text number."""
        # The texts lie end to end with gaps between them, so a long one does not make the others cost more.
        reach = max(WINDOWS) // 2
        places = torch.arange(len(texts), device=texts.device) + reach * (texts + 1)
        length = int(places[-1]) + reach + 1 if len(places) else 0
        line = vectors.new_zeros(length, EMBEDDING_SIZE).index_copy(0, places, vectors)
        # The CPU's library compiles each new shape, which takes longer than using it.
        places = torch.cat([places, places[:1].repeat(-len(places) % 64)])
        windows = places[:, None] + torch.arange(-reach, reach + 1, device=texts.device)
        around = line.index_select(0, windows.flatten()).unflatten(0, windows.shape)
        responses = [
            convolve(around[:, reach - size // 2 : reach + size // 2 + 1].flatten(1))
            for size, convolve in zip(WINDOWS, self, strict=True)
        ]
        return torch.cat(responses, 1)[: len(texts)].float().relu()


@dataclass(frozen=True)
class Answers:
    """Each tensor starts with utterances by models."""

    wer: Tensor
    wer_logits: Tensor
    task_logits: list[Tensor]


@dataclass(frozen=True)
class Output:
    """Each layer is utterances by models by units. The rest is for training alone."""

    answers: Answers
    layers: dict[str, Tensor]
    answers_by_signal: Answers | None = None
    wrong_word_logits: Tensor | None = None


class Heads(nn.Module):
    """WER as the expectation of a softmax over fixed values, and a softmax for each task."""

    wer_values: Tensor

    def __init__(self, wer_values: Sequence[float], n_classes: Sequence[int]) -> None:
        super().__init__()
        self.wer = nn.Linear(128, len(wer_values))
        self.tasks = nn.ModuleList(nn.Linear(128, n) for n in n_classes)
        self.register_buffer("wer_values", torch.tensor(wer_values, dtype=torch.float32))

    def answers(self, layer: Tensor) -> Answers:
        logits = self.wer(layer).float()
        wer = (logits.softmax(2) * self.wer_values).sum(2)
        return Answers(wer, logits, [head(layer).float() for head in self.tasks])


def by_model(text: dict[str, Tensor], signal: dict[str, Tensor], shape: torch.Size) -> dict[str, Tensor]:
    """The branches' layers and their join, C1. The models share one pass over the signal."""
    layers = {name: layer.unflatten(0, shape) for name, layer in text.items()}
    layers |= {name: layer[:, None].expand(*shape, -1) for name, layer in signal.items()}
    return layers | {"C1": torch.cat([layers[name] for name in ("A3", "B4") if name in layers], 2)}
