"""Trains one of the paper's networks, with a checkpoint after every epoch."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from torch import nn

from misheard_analysis.estimator import storage
from misheard_analysis.estimator.data import Floats, Indices, wrong_words
from misheard_analysis.estimator.paper.inputs import MOST_WORDS, Batch, Inputs
from misheard_analysis.estimator.paper.loss import Targets, loss_of
from misheard_analysis.estimator.paper.network import Network
from misheard_analysis.estimator.paper.parts import Output
from misheard_analysis.estimator.paper.spectra import disguised
from misheard_analysis.estimator.paper.vocabulary import Vocabulary
from misheard_ingest.inference.hardware import device, fastest_precision
from misheard_ingest.runtime.progress import progress

BATCH_SIZE = 32
LEARNING_RATE = 1e-3
AVERAGED_STEPS = 50
# Training stops when dev has not improved for this long, by both counts: a small corpus has short epochs.
PATIENCE_EPOCHS, PATIENCE_STEPS = 4, 300


@dataclass(frozen=True)
class Lesson:
    """`wer` and `alignments` are clips by models. Each of `classes` has a code a clip, or -1."""

    inputs: Inputs
    vocabulary: Vocabulary
    wer: Floats
    alignments: list[list[str]]
    classes: list[Indices]
    train: Indices
    dev: Indices
    seed: int

    @property
    def steps_per_epoch(self) -> int:
        return -(-len(self.train) // BATCH_SIZE)

    def targets(self, rows: Indices) -> Targets:
        is_wrong = [
            wrong_words(alignment, len(text))[:MOST_WORDS]
            for row in rows
            for alignment, text in zip(self.alignments[row], self.inputs.words[row], strict=True)
        ]
        return Targets(
            torch.tensor(self.wer[rows], dtype=torch.float32, device=device()),
            [torch.tensor(codes[rows], device=device()) for codes in self.classes],
            torch.tensor(np.concatenate(is_wrong), dtype=torch.float32, device=device()),
        )


def _forward(network: nn.Module, batch: Batch) -> Output:
    with torch.autocast(device().type, torch.bfloat16, enabled=fastest_precision() == "bfloat16"):
        output: Output = network(batch)
    return output


def outputs(network: nn.Module, inputs: Inputs, vocabulary: Vocabulary, rows: Indices) -> Iterator[Output]:
    network.to(device()).eval()
    for first in range(0, len(rows), BATCH_SIZE):
        with torch.no_grad():
            output = _forward(network, inputs.batch(rows[first : first + BATCH_SIZE], vocabulary))
        yield output


def train(
    network: Network, lesson: Lesson, epochs: int, checkpoint: Path, signature: str, name: str
) -> list[float]:
    """Leave the network at its best epoch on dev, and return each epoch's dev MAE.

    What is judged and kept is a running average of the weights. That does the work of a falling learning
    rate without knowing how many epochs there will be.

    A checkpoint with the same `signature` is carried on from, with the same result as an unbroken run.
    """
    last, average = copy.deepcopy(network.to(device())), copy.deepcopy(network)
    state = nn.ModuleDict({"best": network, "last": last, "average": average})
    optimizer = torch.optim.Adam(last.parameters(), LEARNING_RATE, fused=True)
    history: list[float] = []
    if checkpoint.exists() and storage.describe(checkpoint).get("signature") == signature:
        history = _resume(state, optimizer, checkpoint)
    while (epoch := len(history)) < epochs and not _has_stalled(history, lesson):
        title = f"Training {name}, epoch {epoch + 1} of at most {epochs}"
        _run_epoch(last, average, optimizer, lesson, epoch, title)
        on_dev = [each.answers.wer for each in outputs(average, lesson.inputs, lesson.vocabulary, lesson.dev)]
        history.append(float(np.abs(torch.cat(on_dev).cpu().numpy() - lesson.wer[lesson.dev]).mean()))
        if np.argmin(history) == epoch:
            network.load_state_dict(average.state_dict())
        tensors = state.state_dict(prefix="network.")
        for index, moments in optimizer.state_dict()["state"].items():
            tensors |= {f"optimizer.{index}.{key}": tensor for key, tensor in moments.items()}
        storage.save(checkpoint, {"signature": signature, "dev_mae": history}, tensors)
    return history


def _has_stalled(history: list[float], lesson: Lesson) -> bool:
    since_best = len(history) - 1 - int(np.argmin(history)) if history else 0
    return since_best >= PATIENCE_EPOCHS and since_best * lesson.steps_per_epoch >= PATIENCE_STEPS


def _resume(state: nn.Module, optimizer: torch.optim.Optimizer, checkpoint: Path) -> list[float]:
    description, tensors = storage.load(checkpoint)
    state.load_state_dict(storage.under("network.", tensors))
    fresh = optimizer.state_dict()
    moments = {
        index: storage.under(f"optimizer.{index}.", tensors) for index in fresh["param_groups"][0]["params"]
    }
    optimizer.load_state_dict(fresh | {"state": {index: each for index, each in moments.items() if each}})
    history: list[float] = description["dev_mae"]
    return history


def _run_epoch(
    network: Network,
    average: Network,
    optimizer: torch.optim.Optimizer,
    lesson: Lesson,
    epoch: int,
    title: str,
) -> None:
    network.train()
    random = np.random.default_rng([lesson.seed, epoch])
    batches = np.array_split(random.permutation(lesson.train), lesson.steps_per_epoch)
    pairs = zip(average.state_dict().values(), network.state_dict().values(), strict=True)
    weights = [(mean, now) for mean, now in pairs if now.is_floating_point()]
    with torch.random.fork_rng(), progress(title, len(lesson.train)) as advance:
        torch.manual_seed(random.integers(2**32))
        for step, rows in enumerate(batches, epoch * len(batches)):
            batch = lesson.inputs.batch(rows, lesson.vocabulary)
            if network.signal is not None:
                batch = replace(batch, signal=disguised(batch.signal))
            optimizer.zero_grad()
            loss_of(_forward(network, batch), lesson.targets(rows), network.heads.wer_values).backward()
            optimizer.step()
            for mean, now in weights:
                mean.lerp_(now, 1 / min(AVERAGED_STEPS, 1 + step / 4))  # the random start is soon forgotten
            advance(len(rows))
