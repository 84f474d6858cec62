"""Probes the layers of a study's estimators."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from misheard_analysis.estimator import storage
from misheard_analysis.estimator.jobs.job import Job, open_job, saved_families
from misheard_analysis.estimator.jobs.tables import Probes
from misheard_analysis.estimator.provenance import clip_keys
from misheard_analysis.estimator.splits import classes_of
from misheard_ingest.errors import InputError, suggest
from misheard_ingest.runtime.progress import progress
from misheard_ingest.study.settings import Study


def probe(
    study: Study,
    db: Path,
    *,
    scheduler: str | None = None,
    tasks: Sequence[str] = (),
    model: str | None = None,
    families: Sequence[str] = (),
) -> list[Probes]:
    """By default: the study's tasks, its first model, and every saved estimator."""
    with open_job(study, db, scheduler) as job:
        saved, models = saved_families(study, db), list(job.speech.hypotheses)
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
        return [_probe(job, family, model or models[0], labels) for family in families or saved]


def _probe(job: Job, family: str, model: str, labels: dict[str, list[str | None]]) -> Probes:
    from misheard_analysis.estimator import probes
    from misheard_analysis.estimator.data import Speech
    from misheard_analysis.estimator.default.model import DefaultEstimator
    from misheard_analysis.estimator.paper.family import Family

    speech = Speech(job.speech.clips, {model: job.speech.hypotheses[model]})
    seen = storage.describe(storage.path_of(job.folder, family)).get("splits", {})
    splits = np.array([seen.get(key, "") for key in clip_keys(speech.clips, job.cache, job.workers, seen)])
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

    confusions = []
    with progress(f"Probing {family}", len(layers) * len(labels)) as advance:
        for name, layer in layers.items():
            for task, values in labels.items():
                about = {"layer": name, "layer_size": layer.shape[1], "model": model, "task": task}
                confusions.append((probes.probe(layer, task, values, splits), about))
                advance(1)
    top, ids = list(layers)[-1], job.column("utterance_id")
    with progress("Laying out the t-SNE plot"):
        rows, places = probes.tsne(layers[top], splits)
    plot = {"layer": top, "model": model, "utterance_id": [ids[row] for row in rows]}
    points = [
        plot
        | {"x": places[:, 0], "y": places[:, 1], "task": task, "actual_class": [values[row] for row in rows]}
        for task, values in labels.items()
    ]
    return Probes(family, list(confusions), points)
