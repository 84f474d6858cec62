"""The paper's networks for one kind of input: one for each combination of tasks, and their average."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from itertools import combinations
from pathlib import Path
from typing import Self

import numpy as np
import torch
import xxhash
from numpy.typing import NDArray

from misheard_analysis.estimator import storage
from misheard_analysis.estimator.data import Estimates, Floats, Indices, Speech, Truth
from misheard_analysis.estimator.paper import training
from misheard_analysis.estimator.paper.inputs import FrontEnd, Inputs
from misheard_analysis.estimator.paper.network import Network
from misheard_analysis.estimator.paper.spectra import spectrum
from misheard_analysis.estimator.paper.vocabulary import Vocabulary, known_words, read_word_vectors
from misheard_analysis.estimator.paper.waveform_network import WaveformNetwork, waveform
from misheard_analysis.estimator.provenance import clip_keys, splits_by_key
from misheard_analysis.estimator.splits import Splits, check_enough, class_codes, classes_of, is_fitted
from misheard_ingest.errors import InputError
from misheard_ingest.runtime.cache import Cache
from misheard_ingest.runtime.progress import progress
from misheard_ingest.workers import Workers

MOST_TASKS = 6

RECIPE = "spectra"  # the one that is trained; a change that saved weights would not survive needs a new name
_RECIPES: dict[str, tuple[Callable[..., torch.nn.Module], FrontEnd]] = {
    RECIPE: (Network, spectrum),
    "waveform": (WaveformNetwork, waveform),
}


@dataclass(frozen=True)
class Settings:
    inputs: str = "both"
    epochs: int = 50  # at most
    wer_values: Sequence[float] = (0, 0.25, 0.5, 0.75, 1, 1.5)
    word_vectors: Path | None = None
    seed: int = 0


@dataclass(frozen=True)
class Member:
    name: str
    tasks: list[str]
    dev_mae: list[float]  # after each epoch


@dataclass(frozen=True)
class Description:
    inputs: str
    normalizer: str
    trained_models: list[str]
    wer_values: list[float]
    classes: dict[str, list[str]]
    members: list[Member]
    vocabulary: list[str]
    splits: dict[str, str]
    recipe: str


@dataclass(frozen=True)
class Family:
    """The first member has no tasks: it is the paper's baseline, and the one that is probed."""

    description: Description
    networks: list[torch.nn.Module]

    @classmethod
    def train(
        cls,
        speech: Speech,
        truth: Truth,
        speakers: Indices,
        splits: Splits,
        *,
        normalizer: str,
        settings: Settings,
        folder: Path,
        cache: Cache,
        workers: Workers,
    ) -> Self:
        """Checkpoints go under `folder`."""
        if len(truth.labels) > MOST_TASKS:
            raise InputError(
                f"{len(truth.labels)} tasks make {2 ** len(truth.labels):,} of the paper's networks. "
                f"Choose at most {MOST_TASKS} with --task."
            )
        vectors = read_word_vectors(settings.word_vectors) if settings.word_vectors else {}
        keys = clip_keys(speech.clips, cache, workers)
        by_key, fitted = splits_by_key(keys, splits), np.flatnonzero(is_fitted(splits))
        speech, truth = speech.take(fitted), truth.take(fitted)
        inputs = _read(speech, normalizer, settings.inputs, RECIPE)
        splits = np.where(inputs.is_usable, splits[fitted], "")
        check_enough(splits, speakers[fitted])
        train, dev = np.flatnonzero(splits == "train"), np.flatnonzero(splits == "dev")
        if not len(dev):
            raise InputError(
                "No audio of the dev split can be read, so no best epoch can be chosen. Check its paths."
            )
        classes = {task: classes_of(task, labels, splits == "train") for task, labels in truth.labels.items()}
        words = known_words((text for row in train for text in inputs.words[row]), vectors)
        wer_values, vocabulary = sorted(set(map(float, settings.wer_values))), Vocabulary(words)
        models = list(speech.hypotheses)
        family = cls(
            Description(settings.inputs, normalizer, models, wer_values, classes, [], words, by_key, RECIPE),
            [],
        )
        wer = truth.capped_wer
        data = _hash(
            [[keys[row] for row in fitted], splits.tolist(), inputs.words, wer.tolist(), truth.alignments]
        )
        of_vectors = xxhash.xxh3_64_hexdigest(b"".join(map(bytes, vectors.values())))
        start = [RECIPE, settings.seed, wer_values, words, of_vectors]

        task_sets = [each for size in range(len(classes) + 1) for each in combinations(classes, size)]
        for number, tasks in enumerate(task_sets, 1):
            with torch.random.fork_rng():
                torch.manual_seed(settings.seed)
                network = Network(
                    settings.inputs, vocabulary, wer_values, [len(classes[task]) for task in tasks]
                )
            if network.text is not None and vectors:
                given = torch.from_numpy(np.stack(list(vectors.values())))
                network.text.embedding.weight.data[[vocabulary.words[word] for word in vectors]] = given
            codes = [class_codes(truth.labels[task], classes[task]) for task in tasks]
            lesson = training.Lesson(
                inputs, vocabulary, wer, truth.alignments, codes, train, dev, settings.seed
            )
            checkpoint = folder / "checkpoints" / f"{family.name}-{_hash(tasks)}.json"
            signature = _hash([data, start, [each.tolist() for each in codes]])
            name = "+".join([family.name, *tasks])
            title = f"{name} (network {number} of {len(task_sets)})"
            history = training.train(network, lesson, settings.epochs, checkpoint, signature, title)
            family.description.members.append(Member(name, list(tasks), history))
            family.networks.append(network.cpu())
        return family

    def save(self, folder: Path) -> None:
        tensors = torch.nn.ModuleList(self.networks).state_dict()
        storage.save(storage.path_of(folder, self.name), asdict(self.description), tensors)

    @classmethod
    def load(cls, folder: Path, name: str) -> Self:
        path = storage.path_of(folder, name)
        saved, tensors = storage.load(path)
        try:
            saved["members"] = [Member(**member) for member in saved["members"]]
            saved.setdefault("recipe", "waveform")
            description = Description(**{key: saved[key] for key in Description.__dataclass_fields__})
            networks = _untrained(description)
            torch.nn.ModuleList(networks).load_state_dict(tensors)
        except KeyError, TypeError, RuntimeError:
            raise storage.damaged(path) from None
        return cls(description, networks)

    @property
    def name(self) -> str:
        return storage.PAPER_FAMILIES[self.description.inputs]

    def predict(self, speech: Speech, cache: Cache, workers: Workers) -> dict[str, Estimates]:
        """Each member's estimates by name, and their average if there are several."""
        inputs, vocabulary = self._inputs(speech), Vocabulary(self.description.vocabulary)
        seen = self.description.splits
        splits = [seen.get(key) for key in clip_keys(speech.clips, cache, workers, seen)]
        rows, usable = np.arange(len(speech.clips)), np.where(inputs.is_usable, 1, np.nan)[:, None]
        # The paper estimates only a rate. The hypothesis's length stands in for the reference's.
        words = np.array([[max(1, len(text)) for text in row] for row in inputs.words]) * usable

        def estimates(wer: Floats, tags: dict[str, list[list[str | None]]]) -> Estimates:
            return Estimates(
                wer, wer * words, words, wer * np.nan, wer * np.nan, splits, tags, inputs.audio_errors
            )

        results = {}
        for member, network in zip(self.description.members, self.networks, strict=True):
            wer: list[list[float]] = []
            tags: dict[str, list[list[str | None]]] = {task: [] for task in member.tasks}
            with progress(f"Estimating with {member.name}", len(rows)) as advance:
                for output in training.outputs(network, inputs, vocabulary, rows):
                    wer += output.answers.wer.tolist()
                    for task, logits in zip(member.tasks, output.answers.task_logits, strict=True):
                        names = self.description.classes[task]
                        tags[task] += [[names[code] for code in row] for row in logits.argmax(2).tolist()]
                    advance(len(output.answers.wer))
            for column in tags.values():
                for row in np.flatnonzero(~inputs.is_usable):
                    column[row] = [None] * len(speech.hypotheses)
            results[member.name] = estimates(np.array(wer) * usable, tags)
        if len(results) > 1:
            results[f"{self.name}-ensemble"] = estimates(
                np.mean([each.wer for each in results.values()], 0), {}
            )
        return results

    def layers(self, speech: Speech) -> tuple[dict[str, NDArray[np.float32]], list[str | None]]:
        """The baseline's hidden layers for the first model's hypotheses, and each clip's audio error."""
        inputs, vocabulary = self._inputs(speech), Vocabulary(self.description.vocabulary)
        parts: dict[str, list[NDArray[np.float32]]] = {}
        for output in training.outputs(self.networks[0], inputs, vocabulary, np.arange(len(speech.clips))):
            for name, layer in output.layers.items():
                parts.setdefault(name, []).append(layer[:, 0].float().cpu().numpy())
        return {name: np.concatenate(each) for name, each in parts.items()}, inputs.audio_errors

    def _inputs(self, speech: Speech) -> Inputs:
        return _read(speech, self.description.normalizer, self.description.inputs, self.description.recipe)


def _read(speech: Speech, normalizer: str, inputs: str, recipe: str) -> Inputs:
    _, front_end = _RECIPES[recipe]
    return Inputs.read(speech, normalizer, None if inputs == "text" else front_end)


def _untrained(description: Description) -> list[torch.nn.Module]:
    (network, _), vocabulary = _RECIPES[description.recipe], Vocabulary(description.vocabulary)
    sizes = [[len(description.classes[task]) for task in member.tasks] for member in description.members]
    with torch.random.fork_rng():
        return [network(description.inputs, vocabulary, description.wer_values, each) for each in sizes]


def _hash(value: object) -> str:
    return xxhash.xxh3_64_hexdigest(json.dumps(value).encode())
