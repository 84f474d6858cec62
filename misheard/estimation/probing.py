"""Probes the layers of a study's estimators, and writes the results to the warehouse."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from duckdb import DuckDBPyConnection

from misheard.build.pipeline import build
from misheard.estimation import tables
from misheard.estimation.job import Job, open_job
from misheard_analysis.estimator import storage
from misheard_analysis.estimator.provenance import clip_keys
from misheard_analysis.estimator.splits import classes_of
from misheard_ingest.errors import InputError, suggest
from misheard_ingest.runtime.progress import progress
from misheard_ingest.study.settings import Study

Write = Callable[[DuckDBPyConnection], None]


def probe(
    study: Study | Path,
    db: Path,
    *,
    scheduler: str | None = None,
    tasks: Sequence[str] = (),
    model: str | None = None,
    families: Sequence[str] = (),
) -> list[str]:
    """By default: the study's tasks, its first model, and every saved estimator. Returns those saved."""
    with open_job(study, db, scheduler) as job:
        saved, models = job.saved_families(), list(job.speech.hypotheses)
        for family in families:
            if family not in saved:
                raise InputError(
                    f"There is no estimator {family!r} in {job.folder}. {suggest(family, saved)}"
                )
        if model is not None and model not in models:
            raise InputError(f"{job.study.name}: there is no model {model!r}. {suggest(model, models)}")
        if not (tasks or job.tasks):
            raise InputError(
                f"{job.study.name}: a probe needs a column to predict. List some under estimator.tasks."
            )
        labels = job.labels(tasks or job.tasks)
        writes = [
            each for family in families or saved for each in _probe(job, family, model or models[0], labels)
        ]

        def write(connection: DuckDBPyConnection) -> None:
            for each in writes:
                each(connection)

        build(job.study, db, scheduler=scheduler, before_ingest=write)
        return saved


def _probe(job: Job, family: str, model: str, labels: dict[str, list[str | None]]) -> list[Write]:
    from misheard_analysis.estimator import probes
    from misheard_analysis.estimator.data import Speech
    from misheard_analysis.estimator.default import DefaultEstimator
    from misheard_analysis.estimator.paper.family import Family

    speech = Speech(job.speech.clips, {model: job.speech.hypotheses[model]})
    seen = storage.describe(storage.path_of(job.folder, family)).get("splits", {})
    splits = np.array([seen.get(key, "") for key in clip_keys(speech.clips, job.cache, job.workers)])
    if "train" not in splits:
        raise InputError(
            f"{job.study.name}: {family!r} was trained on other audio. Probe it with its own study."
        )
    for task, values in labels.items():
        classes_of(task, values, splits == "train")
    if family == storage.DEFAULT:
        layers, errors = DefaultEstimator.load(job.folder).layers(speech, job.cache, job.workers)
    else:
        layers, errors = Family.load(job.folder, family).layers(speech)
    splits[[error is not None for error in errors]] = ""

    writes: list[Write] = [partial(tables.forget_probes, family=family)]
    with progress(f"Probing {family}", len(layers) * len(labels)) as advance:
        for name, layer in layers.items():
            for task, values in labels.items():
                about = {
                    "estimator": family,
                    "layer": name,
                    "layer_size": layer.shape[1],
                    "model": model,
                    "task": task,
                }
                writes.append(
                    partial(tables.add_confusions, counts=probes.probe(layer, task, values, splits), **about)
                )
                advance(1)
    top = list(layers)[-1]
    with progress("Laying out the t-SNE plot"):
        rows, points = probes.tsne(layers[top], splits)
    ids = job.column("utterance_id")
    add_points = partial(
        tables.insert,
        table="points",
        rows=len(rows),
        estimator=family,
        layer=top,
        model=model,
        utterance_id=[ids[row] for row in rows],
        x=points[:, 0],
        y=points[:, 1],
    )
    for task, values in labels.items():
        writes.append(partial(add_points, task=task, actual_class=[values[row] for row in rows]))
    return writes
