"""The default estimator's small network: it judges each word, then the utterance."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from misheard_analysis.estimator.data import WER_CAP, Floats, Indices

LEVELS = (0.05, 0.2, 0.4, 0.5, 0.6, 0.8, 0.95)
LEVEL_WEIGHTS = (1.0, 0.5, 1.0, 2.0, 1.0, 0.5, 1.0)
LOW, MEDIAN, HIGH = 0, 3, 6
WORD_WIDTH = 48
WIDTH = 96
DROPOUT = 0.1
BATCH_SIZE = 128
EPOCHS = 12
LEAST_STEPS = 150
MOST_STEPS = 3000
LEARNING_RATE = 6e-3
WEIGHT_DECAY = 0.1
WORD_LOSS = 1.0


@dataclass(frozen=True)
class Rows:
    """Hypotheses' features. `words` holds all their words, one hypothesis after another."""

    whole: Tensor
    words: Tensor
    n_words: Tensor
    likely_words: Tensor

    @classmethod
    def of(
        cls, whole: NDArray[np.float32], words: Sequence[NDArray[np.float32]], likely_words: Floats
    ) -> Self:
        counts = torch.tensor([len(each) for each in words])
        return cls(
            torch.tensor(whole),
            torch.tensor(np.concatenate(words)),
            counts,
            torch.tensor(likely_words).float(),
        )

    def word_rows(self, rows: Tensor) -> Tensor:
        counts = self.n_words[rows]
        shift = (self.n_words.cumsum(0) - self.n_words)[rows] - (counts.cumsum(0) - counts)
        return torch.arange(int(counts.sum())) + shift.repeat_interleave(counts)

    def take(self, rows: Tensor) -> Rows:
        return Rows(
            self.whole[rows], self.words[self.word_rows(rows)], self.n_words[rows], self.likely_words[rows]
        )


@dataclass(frozen=True)
class Targets:
    errors: Tensor
    words: Tensor
    word_is_wrong: Tensor


class Scaler(nn.Module):
    """Standardises features, and holds them to the range that training saw. A NaN becomes the mean."""

    limits: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("limits", torch.tensor([[0.0], [0], [0], [1]]).repeat(1, width))

    def fit(self, values: Tensor) -> None:
        if len(values):
            mean = values.nanmean(0).nan_to_num()
            values = torch.where(values.isnan(), mean, values)
            self.limits = torch.stack(
                [values.amin(0), values.amax(0), mean, values.std(0, correction=0) + 1e-3]
            )

    def forward(self, values: Tensor) -> Tensor:
        least, most, mean, spread = self.limits
        return torch.nan_to_num((values.clamp(least, most) - mean) / spread).clamp(-5, 5)


class Head(nn.Module):
    def __init__(self, n_whole: int, n_by_word: int) -> None:
        super().__init__()
        self.scale_whole, self.scale_words = Scaler(n_whole), Scaler(n_by_word)
        self.setting = nn.Sequential(nn.Dropout(DROPOUT), nn.Linear(n_whole, WORD_WIDTH))
        self.word = nn.Linear(3 * n_by_word, WORD_WIDTH)
        self.word_hidden = nn.Sequential(nn.GELU(), nn.Linear(WORD_WIDTH, WORD_WIDTH), nn.GELU())
        self.word_is_wrong = nn.Linear(WORD_WIDTH, 1)
        self.whole = nn.Sequential(nn.Dropout(DROPOUT), nn.Linear(n_whole, WIDTH))
        self.pooled = nn.Linear(WORD_WIDTH + 4, WIDTH)
        self.top = nn.Sequential(
            nn.GELU(), nn.Linear(WIDTH, WIDTH), nn.GELU(), nn.Linear(WIDTH, len(LEVELS) + 2)
        )

    def forward(self, rows: Rows) -> tuple[Tensor, Tensor]:
        """For each hypothesis the quantiles of WER, the errors and the words; and each word's logit."""
        whole, words = self.scale_whole(rows.whole), self.scale_words(rows.words)
        owners = torch.repeat_interleave(rows.n_words)
        joins = (owners[1:] == owners[:-1])[:, None]
        edge = words[:1] * 0
        before, after = torch.cat([edge, words[:-1] * joins]), torch.cat([words[1:] * joins, edge])
        hidden = self.word_hidden(
            self.word(torch.cat([before, words, after], 1)) + self.setting(whole)[owners]
        )
        logits = self.word_is_wrong(hidden)
        by_word = torch.cat([hidden, logits.sigmoid(), nn.functional.logsigmoid(-logits)], 1)
        sums = by_word.new_zeros(len(whole), by_word.shape[1]).index_add(0, owners, by_word)
        means = sums[:, :-1] / rows.n_words.clamp(min=1)[:, None]
        wrong, all_right = sums[:, -2] / rows.likely_words, sums[:, -1].exp()
        summary = torch.stack([wrong.clamp(max=2), all_right, all_right.add(1e-6).pow(0.25)], 1)
        out = self.top(self.whole(whole) + self.pooled(torch.cat([means, summary], 1)))

        quantiles = wrong.clamp(max=WER_CAP)[:, None] + 0.3 * out[:, :-2]
        n_words = rows.likely_words * (0.3 * out[:, -1]).clamp(-3, 3).exp()
        # Each word beyond the reference's length is an error, however long a runaway goes on.
        surplus = (rows.n_words - n_words.detach()).clamp(min=0)
        errors = surplus + n_words.detach() * nn.functional.softplus(out[:, -2] + 3 * means[:, -1] - 2)
        return torch.cat([quantiles, errors[:, None], n_words[:, None]], 1), logits[:, 0]


def _loss(head: Head, rows: Rows, targets: Targets, chosen: Tensor) -> Tensor:
    batch, errors, words = rows.take(chosen), targets.errors[chosen], targets.words[chosen]
    out, logits = head(batch)
    wer = (errors / words.clamp(min=1e-9)).clamp(max=WER_CAP)[:, None]
    miss, levels = wer - out[:, :-2], torch.tensor(LEVELS)
    # Estimates are clipped later, so going past an end that the truth lies on costs nothing.
    miss = miss * ~(((wer == 0) & (miss > 0)) | ((wer == WER_CAP) & (miss < 0)))
    pinball = (torch.maximum(levels * miss, (levels - 1) * miss) @ torch.tensor(LEVEL_WEIGHTS)).mean()
    counts = torch.stack([errors, words], 1)
    poisson = (out[:, -2:] - counts * (out[:, -2:] + 1e-6).log()).sum() / batch.likely_words.sum()
    is_wrong = targets.word_is_wrong[rows.word_rows(chosen)]
    by_word = nn.functional.binary_cross_entropy_with_logits(logits, is_wrong, reduction="none")
    # A runaway's words together weigh no more than its utterance should.
    weights = (batch.likely_words / batch.n_words).clamp(max=1).repeat_interleave(batch.n_words)
    word_loss = (by_word * weights).sum() / batch.likely_words.sum()
    loss: Tensor = pinball + poisson + WORD_LOSS * word_loss
    return loss


def fit(rows: Rows, targets: Targets, train: Indices, seed: int) -> Head:
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        chosen = torch.from_numpy(train)
        head = Head(rows.whole.shape[1], rows.words.shape[1])
        head.scale_whole.fit(rows.whole[chosen])
        head.scale_words.fit(rows.words[rows.word_rows(chosen)])
        steps = min(MOST_STEPS, max(LEAST_STEPS, EPOCHS * len(train) // BATCH_SIZE))
        optimizer = torch.optim.AdamW(head.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, LEARNING_RATE, steps, pct_start=0.15)
        batches: list[Tensor] = []
        for _ in range(steps):
            batches = batches or list(
                chosen[torch.randperm(len(chosen))].chunk(-(-len(chosen) // BATCH_SIZE))
            )
            optimizer.zero_grad()
            _loss(head, rows, targets, batches.pop()).backward()
            nn.utils.clip_grad_norm_(head.parameters(), 1.0)
            optimizer.step()
            schedule.step()
    return head.eval()


@torch.no_grad()
def answers(heads: Sequence[Head], rows: Rows) -> Floats:
    """The heads' average: hypotheses by (low, median, high, errors, words), before any calibration."""
    mean = torch.stack([head(rows)[0] for head in heads]).mean(0)
    return mean[:, [LOW, MEDIAN, HIGH, -2, -1]].double().numpy()
