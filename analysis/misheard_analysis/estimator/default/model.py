"""The default estimator: pre-trained models' evidence, weighed by an ensemble of small networks."""

from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import Path
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from misheard_analysis.estimator import storage
from misheard_analysis.estimator.data import Estimates, Floats, Indices, Speech, Truth
from misheard_analysis.estimator.default import tagger
from misheard_analysis.estimator.default.depth import FULL_ECHO, Depth, echoes
from misheard_analysis.estimator.default.ensemble import N_FOLDS, NOT_SEEN, Ensemble
from misheard_analysis.estimator.default.listening import CLIPS_PER_CHUNK, Heard, gather
from misheard_analysis.estimator.pretrained.checkpoints import Pretrained
from misheard_analysis.estimator.provenance import clip_keys, splits_by_key
from misheard_analysis.estimator.splits import (
    Splits,
    check_enough,
    class_codes,
    classes_of,
    folds_of,
    is_fitted,
)
from misheard_ingest.runtime.cache import Cache
from misheard_ingest.runtime.progress import progress
from misheard_ingest.workers import Workers

_PLAIN_FIELDS = ("normalizer", "trained_models", "classes", "splits", "folds")


@dataclass(frozen=True)
class DefaultEstimator:
    """`splits` and `folds` are by clip key. The first ensemble serves any study."""

    pretrained: Pretrained
    normalizer: str
    trained_models: list[str]
    classes: dict[str, list[str]]
    splits: dict[str, str]
    folds: dict[str, int]
    projection: tagger.Projection
    taggers: list[Tensor]
    ensembles: list[Ensemble]
    depth: Depth | None  # None in formats 1 and 2

    @classmethod
    def train(
        cls,
        speech: Speech,
        truth: Truth,
        speakers: Indices,
        splits: Splits,
        *,
        normalizer: str,
        pretrained: Pretrained,
        cache: Cache,
        workers: Workers,
    ) -> Self:
        """Learn from train and dev alike: nothing is chosen on dev, and cross-fitting checks the rest."""
        keys, rows = clip_keys(speech.clips, cache, workers), np.flatnonzero(is_fitted(splits))
        gathered = list(gather(speech.take(rows), pretrained, normalizer, cache, workers, for_training=True))
        heard = [each for each in gathered if isinstance(each, Heard)]
        rows = rows[[isinstance(each, Heard) for each in gathered]]
        check_enough(splits[rows], speakers[rows])
        truth, folds = truth.take(rows), folds_of(speakers[rows], N_FOLDS)

        embeddings = [each.embedding for each in heard]
        projection = tagger.Projection.fit(embeddings)
        components = projection(embeddings)
        classes = {task: classes_of(task, labels, folds >= 0) for task, labels in truth.labels.items()}
        taggers = []
        for task, names in classes.items():
            codes = class_codes(truth.labels[task], names)
            by_fold = [
                tagger.fit(components, np.where(folds == k, -1, codes), len(names)) for k in range(N_FOLDS)
            ]
            taggers.append(torch.stack(by_fold))

        ensembles, depth = _learnt(speech, heard, components, truth, folds, normalizer, workers)
        fold_by_key = {keys[row]: fold for row, fold in zip(rows, folds.tolist(), strict=True)}
        by_key = splits_by_key(keys, splits)
        models = list(speech.hypotheses)
        return cls(
            pretrained,
            normalizer,
            models,
            classes,
            by_key,
            fold_by_key,
            projection,
            taggers,
            ensembles,
            depth,
        )

    def predict(self, speech: Speech, cache: Cache, workers: Workers) -> Estimates:
        """A clip that it trained on is answered by the heads that never met its speaker."""
        ensemble = next((each for each in self.ensembles[1:] if each.suits(speech)), self.ensembles[0])
        models, keys = list(speech.hypotheses), clip_keys(speech.clips, cache, workers, self.splits)
        values = np.full((len(keys), len(models), 5), np.nan)
        tags: dict[str, list[list[str | None]]] = {
            task: [[None] * len(models)] * len(keys) for task in self.classes
        }
        audio_errors: list[str | None] = []
        entropies: list[float] = []
        echoing: Floats | None = None
        own_counts = np.zeros(2)  # the errors and the words of the listeners' best guesses
        gathered = gather(speech, self.pretrained, self.normalizer, cache, workers)
        with progress("Estimating WER", len(keys)) as advance:
            while chunk := list(islice(gathered, CLIPS_PER_CHUNK)):
                rows = len(audio_errors) + np.flatnonzero([isinstance(each, Heard) for each in chunk])
                audio_errors += [each if isinstance(each, str) else None for each in chunk]
                if heard := [each for each in chunk if isinstance(each, Heard)]:
                    folds = np.array([self.folds.get(keys[row], NOT_SEEN) for row in rows])
                    components = self.projection([each.embedding for each in heard])
                    evidence = [clip.evidence for clip in heard]
                    if self.depth:
                        # The first chunk is enough to tell an echo, and one answer must serve every chunk.
                        echoing = echoes(heard, evidence) if echoing is None else echoing
                        own_counts += self._own_counts(heard, components, folds)
                        entropies += [clip.entropy for clip in heard]
                    examples = ensemble.rows(evidence, models, components, echoing)
                    values[rows] = ensemble.estimate(examples, models, folds)
                    for (task, names), weights in zip(self.classes.items(), self.taggers, strict=True):
                        for row, code in zip(rows, tagger.answers(weights, components, folds), strict=True):
                            tags[task][row] = [names[code]] * len(models)
                advance(len(chunk))
        low, wer, high, errors, words = np.moveaxis(values, 2, 0)
        doubts: dict[str, str] = {}
        if self.depth and echoing is not None:
            rates, own_rate = np.nansum(errors, 0) / np.nansum(words, 0), own_counts[0] / own_counts[1]
            for model, rate, echo in zip(models, rates, echoing, strict=True):
                doubt = self.depth.about_audio(entropies)
                if not (doubt or echo > FULL_ECHO):
                    doubt = self.depth.about_recogniser(
                        rate, own_rate, len(entropies), model in self.trained_models
                    )
                doubts |= {model: doubt} if doubt else {}
        splits = [self.splits.get(key) for key in keys]
        return Estimates(wer, errors, words, low, high, splits, tags, audio_errors, doubts)

    def _own_counts(self, heard: list[Heard], components: Tensor, folds: Indices) -> Floats:
        guesses, general = [clip.stand_ins for clip in heard], self.ensembles[0]
        values = general.estimate(general.rows(guesses, [], components, echoes(heard, guesses)), [], folds)
        counts: Floats = values[:, 0, -2:].sum(0)
        return counts

    def layers(
        self, speech: Speech, cache: Cache, workers: Workers
    ) -> tuple[dict[str, NDArray[np.float32]], list[str | None]]:
        """What the tags are predicted from, and each clip's audio error."""
        components, errors = (
            np.zeros((len(speech.clips), self.projection.directions.shape[1]), np.float32),
            [],
        )
        for row, each in enumerate(gather(speech, self.pretrained, self.normalizer, cache, workers)):
            errors.append(each if isinstance(each, str) else None)
            if isinstance(each, Heard):
                components[row] = self.projection([each.embedding])[0].numpy()
        return {"speech": components}, errors

    def save(self, folder: Path) -> None:
        tensors = {"mean": self.projection.mean, "directions": self.projection.directions}
        tensors |= {f"tagger.{index}": weights for index, weights in enumerate(self.taggers)}
        for index, ensemble in enumerate(self.ensembles):
            tensors |= ensemble.modules().state_dict(prefix=f"heads.{index}.")
        description = {
            "pretrained": asdict(self.pretrained),
            "depth": self.depth and asdict(self.depth),
            "ensembles": [ensemble.description() for ensemble in self.ensembles],
            **{key: getattr(self, key) for key in _PLAIN_FIELDS},
        }
        storage.save(storage.path_of(folder, storage.DEFAULT), description, tensors)

    @classmethod
    def load(cls, folder: Path) -> Self:
        saved, tensors = storage.load(storage.path_of(folder, storage.DEFAULT))
        try:
            return cls(
                pretrained=Pretrained.from_json(saved["pretrained"]),
                projection=tagger.Projection(tensors["mean"], tensors["directions"]),
                taggers=[tensors[f"tagger.{index}"] for index in range(len(saved["classes"]))],
                ensembles=[
                    Ensemble.restored(each, storage.under(f"heads.{index}.", tensors))
                    for index, each in enumerate(saved["ensembles"])
                ],
                depth=Depth(**saved["depth"]) if saved.get("depth") else None,
                **{key: saved[key] for key in _PLAIN_FIELDS},
            )
        except KeyError, TypeError, RuntimeError:
            raise storage.damaged(storage.path_of(folder, storage.DEFAULT)) from None


def _learnt(
    speech: Speech,
    heard: list[Heard],
    components: Tensor,
    truth: Truth,
    folds: Indices,
    normalizer: str,
    workers: Workers,
) -> tuple[list[Ensemble], Depth]:
    """The ensemble for any study learns from the stand-ins too: the best guess first, and Whisper last."""
    models = list(speech.hypotheses)
    stand_ins = zip(*(clip.stand_ins for clip in heard), strict=True)
    widened = truth.joined_by([[each.text for each in column] for column in stand_ins], normalizer, workers)
    errors = widened.errors.sum(0)
    unrelated = [*range(len(models)), len(errors) - 1]
    lessons = [(Ensemble([], [], [], []), [clip.evidence + clip.stand_ins for clip in heard], widened)]
    if len(models) > 1 or speech.confidences:
        for_these_models = Ensemble(models, list(speech.confidences), [], [])
        lessons.append((for_these_models, [clip.evidence for clip in heard], truth))
    for ensemble, evidence, aims in lessons:
        examples = ensemble.rows(evidence, models, components, echoes(heard, evidence))
        ensemble.learn(examples, aims, folds, unrelated)
    return [ensemble for ensemble, _, _ in lessons], Depth.of(heard, errors[unrelated], errors[len(models)])
