"""Trains one of the paper's networks, with a checkpoint after every epoch."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from misheard_analysis.estimator import storage
from misheard_analysis.estimator.data import Floats, Indices
from misheard_analysis.estimator.paper.inputs import Inputs
from misheard_analysis.estimator.paper.network import Network, Output
from misheard_ingest.inference.hardware import device, fastest_precision
from misheard_ingest.runtime.progress import progress

BATCH_SIZE = 32
TASK_WEIGHT = 0.3


@dataclass(frozen=True)
class Lesson:
    """`wer` is clips by models. Each of `classes` has a code a clip, which is -1 without a label."""

    inputs: Inputs
    numbers: dict[str, int]
    wer: Floats
    classes: list[Indices]
    train: Indices
    dev: Indices


def loss_of(output: Output, wer: Tensor, classes: list[Tensor]) -> Tensor:
    """MAE in points, as the paper measures it, plus each task's cross-entropy over its labelled rows."""
    loss = 100 * (output.wer - wer).abs().mean()
    for logits, codes in zip(output.task_logits, classes, strict=True):
        if (codes >= 0).any():
            targets = codes[:, None].expand(logits.shape[:2]).flatten()
            loss = loss + TASK_WEIGHT * torch.nn.functional.cross_entropy(
                logits.flatten(0, 1), targets, ignore_index=-1
            )
    return loss


def _forward(network: Network, words: Tensor, signal: Tensor) -> Output:
    with torch.autocast(device().type, torch.bfloat16, enabled=fastest_precision() == "bfloat16"):
        output: Output = network(words, signal)
    return output


def outputs(network: Network, inputs: Inputs, numbers: dict[str, int], rows: Indices) -> Iterator[Output]:
    network.to(device()).eval()
    for first in range(0, len(rows), BATCH_SIZE):
        with torch.no_grad():
            output = _forward(network, *inputs.batch(rows[first : first + BATCH_SIZE], numbers))
        yield output


def train(
    network: Network, lesson: Lesson, epochs: int, checkpoint: Path, signature: str, name: str
) -> list[float]:
    """Leave the network at its best epoch on dev, and return each epoch's dev MAE.

    A checkpoint with the same `signature` is carried on from, with the same result as an unbroken run.
    """
    network.to(device())
    optimizer = torch.optim.Adadelta(network.parameters(), rho=0.95)
    history: list[float] = []
    best: dict[str, Tensor] = {}
    if checkpoint.exists() and storage.describe(checkpoint).get("signature") == signature:
        history, best = _resume(network, optimizer, checkpoint)
    for epoch in range(len(history), epochs):
        _run_epoch(network, optimizer, lesson, epoch, f"Training {name}, epoch {epoch + 1} of {epochs}")
        on_dev = torch.cat([each.wer for each in outputs(network, lesson.inputs, lesson.numbers, lesson.dev)])
        history.append(float(np.abs(on_dev.cpu().numpy() - lesson.wer[lesson.dev]).mean()))
        if np.argmin(history) == epoch:
            best = {key: tensor.clone() for key, tensor in network.state_dict().items()}
        tensors = {f"last.{key}": tensor for key, tensor in network.state_dict().items()}
        tensors |= {f"best.{key}": tensor for key, tensor in best.items()}
        for index, state in optimizer.state_dict()["state"].items():
            tensors |= {f"optimizer.{index}.{key}": tensor for key, tensor in state.items()}
        storage.save(checkpoint, {"signature": signature, "dev_mae": history}, tensors)
    network.load_state_dict(best)
    return history


def _resume(
    network: Network, optimizer: torch.optim.Optimizer, checkpoint: Path
) -> tuple[list[float], dict[str, Tensor]]:
    description, tensors = storage.load(checkpoint)
    network.load_state_dict(storage.under("last.", tensors))
    states = (storage.under(f"optimizer.{index}.", tensors) for index, _ in enumerate(network.parameters()))
    state = {index: each for index, each in enumerate(states) if each}
    optimizer.load_state_dict({**optimizer.state_dict(), "state": state})
    return description["dev_mae"], storage.under("best.", tensors)


def _run_epoch(
    network: Network, optimizer: torch.optim.Optimizer, lesson: Lesson, epoch: int, title: str
) -> None:
    network.train()
    order = np.random.default_rng(epoch).permutation(lesson.train)
    with torch.random.fork_rng(), progress(title, len(order)) as advance:
        torch.manual_seed(epoch)
        for first in range(0, len(order), BATCH_SIZE):
            rows = order[first : first + BATCH_SIZE]
            output = _forward(network, *lesson.inputs.batch(rows, lesson.numbers))
            classes = [torch.tensor(codes[rows], device=device()) for codes in lesson.classes]
            wer = torch.tensor(lesson.wer[rows], dtype=torch.float32, device=device())
            optimizer.zero_grad()
            loss_of(output, wer, classes).backward()
            optimizer.step()
            advance(len(rows))
