"""What training minimises."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from misheard_analysis.estimator.paper.parts import Answers, Output

# Against the MAE of WER as a fraction. With MAE in points, the tasks would count for nothing.
CROSS_ENTROPY_WEIGHT = 0.5
WRONG_WORD_WEIGHT = 1.0


@dataclass(frozen=True)
class Targets:
    """`wer` is utterances by models. Each of `classes` has a code an utterance, or -1 without a label."""

    wer: Tensor
    classes: list[Tensor]
    is_wrong: Tensor  # each word of the hypotheses in turn


def loss_of(output: Output, targets: Targets, wer_values: Tensor) -> Tensor:
    loss = _of_answers(output.answers, targets, wer_values)
    if output.answers_by_signal is not None:
        loss = loss + _of_answers(output.answers_by_signal, targets, wer_values)
    if output.wrong_word_logits is not None and len(targets.is_wrong):
        of_words = binary_cross_entropy_with_logits(output.wrong_word_logits, targets.is_wrong)
        loss = loss + WRONG_WORD_WEIGHT * of_words
    return loss


def _of_answers(answers: Answers, targets: Targets, wer_values: Tensor) -> Tensor:
    # MAE alone has no gradient once the softmax saturates. Cross-entropy always has one.
    entropy = cross_entropy(answers.wer_logits.flatten(0, 1), _shares(targets.wer.flatten(), wer_values))
    for logits, codes in zip(answers.task_logits, targets.classes, strict=True):
        if (codes >= 0).any():
            by_model = codes.repeat_interleave(logits.shape[1])
            entropy = entropy + cross_entropy(logits.flatten(0, 1), by_model, ignore_index=-1)
    return (answers.wer - targets.wer).abs().mean() + CROSS_ENTROPY_WEIGHT * entropy


def _shares(wer: Tensor, values: Tensor) -> Tensor:
    """Each WER, shared between the rising values on either side so that their expectation is that WER."""
    passed = ((wer[:, None] - values[:-1]) / values.diff()).clamp(0, 1)
    return -passed.diff(prepend=torch.ones_like(wer)[:, None], append=torch.zeros_like(wer)[:, None])
