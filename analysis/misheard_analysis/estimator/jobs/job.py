"""A study as the estimator sees it."""

import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from misheard_analysis.estimator import storage
from misheard_analysis.estimator.data import Speech
from misheard_ingest.corpus.assembly import Corpus, read_corpus
from misheard_ingest.errors import InputError
from misheard_ingest.runtime.cache import Cache, default_folder
from misheard_ingest.study.settings import Study
from misheard_ingest.workers import Workers

_LIBRARIES = ("torch", "transformers", "safetensors", "sklearn")


@dataclass(frozen=True)
class Job:
    study: Study
    corpus: Corpus
    db: Path
    cache: Cache
    workers: Workers

    @property
    def folder(self) -> Path:
        return estimator_folder(self.study, self.db)

    @property
    def tasks(self) -> list[str]:
        return self.study.estimator.tasks if self.study.estimator else []

    def column(self, name: str) -> list[Any]:
        utterances = self.corpus.utterances
        return utterances[name].to_pylist() if self.corpus.has(name) else [None] * utterances.num_rows

    def labels(self, tasks: Sequence[str]) -> dict[str, list[str | None]]:
        return {task: self.corpus.categories(task).to_pylist() for task in tasks}

    @cached_property
    def speech(self) -> Speech:
        if not self.corpus.has("audio_path"):
            raise InputError(
                f"{self.study.name}: the estimator needs the audio. Name its column in utterances.audio."
            )
        hypotheses, confidences = {}, {}
        for model, output in self.corpus.outputs.items():
            if "hypothesis" not in output.columns:
                raise InputError(
                    f"{self.study.name}: the estimator needs transcripts. Give {model!r} a `hypothesis`."
                )
            hypotheses[model] = [text or "" for text in output.columns["hypothesis"].to_pylist()]
            confidence = output.columns.get("confidence")
            if confidence is not None and confidence.null_count < len(confidence):
                confidences[model] = confidence.to_pylist()
        return Speech(self.corpus.clips, hypotheses, confidences)


def estimator_folder(study: Study, db: Path) -> Path:
    """Named after the warehouse by default, so that two studies in one folder keep an estimator each."""
    return (study.estimator and study.estimator.path) or db.with_name(f"{db.stem}.estimator")


def saved_families(study: Study, db: Path) -> list[str]:
    folder, families = estimator_folder(study, db), (storage.DEFAULT, *storage.PAPER_FAMILIES.values())
    if saved := [family for family in families if storage.path_of(folder, family).exists()]:
        return saved
    raise no_estimator(study, db)


def no_estimator(study: Study, db: Path, purpose: str = "") -> InputError:
    command = shlex.join(["misheard", "estimator", "train", "STUDY", "--db", str(db)])
    return InputError(
        f"{study.name}: {purpose}there is no trained estimator in {estimator_folder(study, db)}. "
        f"Point estimator.path at one, or train one on a study with references: {command}"
    )


def require_libraries() -> None:
    if missing := [name for name in _LIBRARIES if find_spec(name) is None]:
        raise InputError(
            f"The estimator needs {missing[0]}, from the `models` extra. "
            'In the folder of Misheard: pip install ".[models]"'
        )


@contextmanager
def open_job(study: Study, db: Path, scheduler: str | None) -> Iterator[Job]:
    with Cache(default_folder()) as cache, Workers(scheduler) as workers:
        yield Job(study, read_corpus(study, cache, workers), db, cache, workers)
