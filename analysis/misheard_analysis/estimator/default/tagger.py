"""Predicts tags such as accent from the speech models' layers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from misheard_analysis.estimator.data import Indices

N_COMPONENTS = 128
MOST_CLIPS = 5000
PENALTY = 10


@dataclass(frozen=True)
class Projection:
    """The principal components of the standardised layers, strongest first."""

    mean: Tensor
    directions: Tensor

    @classmethod
    def fit(cls, embeddings: Sequence[NDArray[np.float16]]) -> Self:
        sample = torch.from_numpy(np.array(embeddings[:: -(-len(embeddings) // MOST_CLIPS)], np.float32))
        mean, spread = sample.mean(0), sample.std(0) + 1e-3
        with torch.random.fork_rng():
            torch.manual_seed(0)
            _, strengths, directions = torch.svd_lowrank(
                (sample - mean) / spread, min(N_COMPONENTS, *sample.shape)
            )
        typical = strengths.square().mean().sqrt() / len(sample) ** 0.5 + 1e-4
        return cls(mean, directions / spread[:, None] / typical)

    def __call__(self, embeddings: Sequence[NDArray[np.float16]]) -> Tensor:
        return torch.cat(
            [
                (torch.from_numpy(np.array(embeddings[first : first + MOST_CLIPS], np.float32)) - self.mean)
                @ self.directions
                for first in range(0, len(embeddings), MOST_CLIPS)
            ]
        )


def fit(components: Tensor, codes: Indices, n_classes: int) -> Tensor:
    """A logistic regression's weights, with its intercepts as the last row. A code of -1 is no label."""
    from sklearn.linear_model import LogisticRegression

    weights = np.zeros((components.shape[1] + 1, n_classes), np.float32)
    present = np.unique(codes[codes >= 0])
    weights[-1] = np.where(np.isin(np.arange(n_classes), present), 0, -30)
    if len(present) > 1:
        model = LogisticRegression(alpha=PENALTY, max_iter=1000).fit(
            components.numpy()[codes >= 0], codes[codes >= 0]
        )
        # With two classes it gives only the second one's weights.
        weights[:, present[-len(model.coef_) :]] = np.vstack([model.coef_.T, model.intercept_])
    return torch.from_numpy(weights)


def answers(weights: Tensor, components: Tensor, folds: Indices) -> list[int]:
    """Each clip's likeliest class by its fold's regression, or by them all where its fold is negative."""
    by_fold = (components @ weights[:, :-1] + weights[:, -1:]).softmax(2).numpy()
    own = by_fold[folds, np.arange(len(folds))]
    codes: list[int] = np.where(folds[:, None] < 0, by_fold.mean(0), own).argmax(1).tolist()
    return codes
