"""The default estimator's heads, cross-fitted by speaker and calibrated."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor

from misheard_analysis.estimator.data import Floats, Indices, Speech, Truth, wrong_words
from misheard_analysis.estimator.default import head
from misheard_analysis.estimator.default.calibration import Calibration
from misheard_analysis.estimator.default.features import Evidence
from misheard_ingest.runtime.progress import progress

N_FOLDS = 5
HEADS_PER_FOLD = 3
N_COMPONENTS = 16  # of the speech models' layers, that the heads see
NOT_SEEN = -1


@dataclass(frozen=True)
class Ensemble:
    """Heads by fold, each trained without that fold's speakers.

    With `models`, it also weighs those models' disagreement and the confidences of those in `confident`,
    and serves only a study that has them all. `calibrations` then has one for each; else one for any model.
    """

    models: list[str]
    confident: list[str]
    heads: list[list[head.Head]]
    calibrations: list[Calibration]

    def suits(self, speech: Speech) -> bool:
        return set(self.models) == set(speech.hypotheses) and set(self.confident) <= set(speech.confidences)

    def rows(
        self,
        by_clip: Sequence[Sequence[Evidence]],
        models: list[str],
        components: Tensor,
        echoes: Floats | None,
    ) -> head.Rows:
        """A row for each clip and, within it, each hypothesis. Formats 1 and 2 know no `echoes`."""
        evidence = [each for clip in by_clip for each in clip]
        whole = [
            np.array([each.whole for each in evidence]),
            components[:, :N_COMPONENTS].numpy().repeat(len(by_clip[0]), 0),
            *([] if echoes is None else [np.tile(echoes, len(by_clip))[:, None]]),
        ]
        words = [each.words for each in evidence]
        if self.models:
            names, context = (
                np.tile(models, len(by_clip))[:, None],
                np.array([each.context for each in evidence]),
            )
            whole += [context[:, :-1], names == self.models]
            whole += [np.where(names == name, context[:, -1:], np.nan) for name in self.confident]
            words = [np.hstack([each.words, each.word_context]) for each in evidence]
        return head.Rows.of(
            np.hstack(whole, dtype=np.float32), words, np.array([e.likely_words for e in evidence])
        )

    def answers(self, rows: head.Rows, folds: Indices) -> Floats:
        """Clips by models by the heads' five answers. A clip of some fold gets only that fold's heads."""
        answers = np.zeros((len(rows.whole), 5))
        row_folds = folds.repeat(len(answers) // len(folds))
        for fold in np.unique(folds):
            heads = [each for heads in self.heads for each in heads] if fold == NOT_SEEN else self.heads[fold]
            chosen = np.flatnonzero(row_folds == fold)
            answers[chosen] = head.answers(heads, rows.take(torch.from_numpy(chosen)))
        return answers.reshape(len(folds), -1, 5)

    def learn(self, rows: head.Rows, truth: Truth, folds: Indices, typical: list[int]) -> None:
        """A calibration for any model is set by the `typical` columns."""
        alignments = (alignment for clip in truth.alignments for alignment in clip)
        is_wrong = torch.tensor(
            np.concatenate(list(map(wrong_words, alignments, rows.n_words.tolist(), strict=True)))
        )
        errors, words = (torch.tensor(counts.ravel()).float() for counts in (truth.errors, truth.words))
        targets, n_models = head.Targets(errors, words, is_wrong.float()), truth.errors.shape[1]
        with progress("Training the estimator", N_FOLDS) as advance:
            for fold in range(N_FOLDS):
                others = np.flatnonzero(folds.repeat(n_models) != fold)
                seeds = range(fold * HEADS_PER_FOLD, (fold + 1) * HEADS_PER_FOLD)
                self.heads.append([head.fit(rows, targets, others, seed) for seed in seeds])
                advance(1)
        answers = self.answers(rows, folds)
        for own in [[model] for model in range(n_models)] if self.models else [typical]:
            aims = (values[:, own].ravel() for values in (truth.capped_wer, truth.errors, truth.words))
            self.calibrations.append(Calibration.fit(answers[:, own].reshape(-1, 5), *aims))

    def estimate(self, rows: head.Rows, models: list[str], folds: Indices) -> Floats:
        """Clips by hypotheses by (low, WER, high, errors, words)."""
        answers = self.answers(rows, folds).swapaxes(0, 1)
        order = [self.models.index(name) for name in models] if self.models else [0] * len(answers)
        return np.stack([self.calibrations[own](each) for own, each in zip(order, answers, strict=True)], 1)

    def modules(self) -> torch.nn.Module:
        return torch.nn.ModuleList(map(torch.nn.ModuleList, self.heads))

    def description(self) -> dict[str, Any]:
        first = self.heads[0][0]
        return {
            "models": self.models,
            "confident": self.confident,
            "calibrations": [asdict(each) for each in self.calibrations],
            "heads_by_fold": [len(heads) for heads in self.heads],
            "widths": [first.scale_whole.limits.shape[1], first.scale_words.limits.shape[1]],
        }

    @classmethod
    def restored(cls, saved: dict[str, Any], tensors: dict[str, Tensor]) -> Self:
        heads = [[head.Head(*saved["widths"]).eval() for _ in range(n)] for n in saved["heads_by_fold"]]
        calibrations = [Calibration(**each) for each in saved["calibrations"]]
        ensemble = cls(saved["models"], saved["confident"], heads, calibrations)
        ensemble.modules().load_state_dict(tensors)
        return ensemble
