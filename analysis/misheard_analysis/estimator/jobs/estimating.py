"""Applies saved estimators to a study, and writes their estimates to the warehouse."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version

import numpy as np
import xxhash
from duckdb import DuckDBPyConnection

from misheard_analysis.estimator import storage
from misheard_analysis.estimator.data import Estimates
from misheard_analysis.estimator.jobs import tables
from misheard_analysis.estimator.jobs.job import Job, no_estimator, require_libraries
from misheard_analysis.estimator.provenance import clip_keys
from misheard_ingest.corpus.metric_choice import choose_metrics
from misheard_ingest.errors import InputError, some
from misheard_ingest.notes import Note, counted


@dataclass(frozen=True)
class EstimatorUpdate:
    """What an estimator command adds to a build: the estimates of some saved `families`, and `probes`."""

    families: Sequence[str] = ()
    is_retrained: bool = False  # so the probes of those families are out of date
    probes: Sequence[tables.Probes] = ()


def write_update(connection: DuckDBPyConnection, job: Job, update: EstimatorUpdate) -> list[Note]:
    """Returns the caveats on the estimates."""
    notes = []
    for family in update.families:
        if update.is_retrained:
            tables.forget_probes(connection, family)
        notes += write_estimates(connection, job, family)
    for probes in update.probes:
        tables.replace_probes(connection, probes)
    return notes


def require_default(job: Job) -> None:
    if storage.path_of(job.folder, storage.DEFAULT).exists():
        return
    if any(storage.path_of(job.folder, name).exists() for name in storage.PAPER_FAMILIES.values()):
        raise InputError(
            f"{job.study.name}: estimated_wer and predicted tags need the default estimator, and "
            f"{job.folder} holds only the paper's. Run `misheard estimator train` without --paper."
        )
    if job.study.metrics or choose_metrics(job.study, job.corpus)[0].needs != "estimates":
        raise no_estimator(job.study, job.db)
    if not job.corpus.has("reference"):
        raise no_estimator(job.study, job.db, "without utterances.reference WER can only be estimated, and ")
    blank = counted(job.corpus.utterances["reference"].null_count, "reference")
    raise no_estimator(
        job.study,
        job.db,
        f"with {blank} blank, WER can only be estimated (for silent clips, put `metrics: [wer]`), and ",
    )


def write_estimates(connection: DuckDBPyConnection, job: Job, family: str) -> list[Note]:
    """Replace a family's rows, unless this very estimator made them from these inputs. Returns caveats."""
    if family == storage.DEFAULT:
        require_default(job)
    signature = _signature(job, family)
    if not connection.execute("from estimator.estimators where signature = ?", [signature]).fetchall():
        require_libraries()
        tables.forget_estimates(connection, family)
        if family == storage.DEFAULT:
            _write_default(connection, job, signature)
        else:
            _write_paper(connection, job, family, signature)
    return _caveats(connection, job, family)


def _caveats(connection: DuckDBPyConnection, job: Job, family: str) -> list[Note]:
    saved = storage.describe(storage.path_of(job.folder, family))
    doubts = """
        select distinct model, out_of_depth from estimator.estimates
        where estimator = ? and out_of_depth is not null order by all
    """
    notes = [
        Note("out of depth", model, None, f"out of the estimator's depth, as {reason}", True)
        for model, reason in connection.execute(doubts, [family]).fetchall()
    ]
    known = saved.get("trained_models", [])
    for model in [] if saved.get("depth") else job.corpus.outputs:
        if model not in known:
            text = f"the estimator learnt from {some(known)}, and may be biased for {model!r}"
            advice = ": train it again" if family == storage.DEFAULT else ""
            notes.append(Note("estimate", model, None, text + advice, True))
    if saved.get("normalizer") == "whisper" != job.study.normalizer:
        text = "the estimates are of WER under `normalizer: whisper`, which the estimator learnt"
        notes.append(Note("estimate", "normalizer", None, text, True))
    query = """
        select count(distinct utterance_id) from estimator.estimates
        where estimator = ? and audio_error is not null
    """
    [(n,)] = connection.execute(query, [family]).fetchall()
    if n:
        text = f"no estimate for {counted(n, 'utterance')}; wer_estimates.audio_error says why"
        notes.append(Note("estimate", "audio", n, text, True))
    return notes


def _signature(job: Job, family: str) -> str:
    saved, speech = storage.describe(storage.path_of(job.folder, family)), job.speech
    learnt = saved.get("normalizer")
    # A study that was written for an estimator of format 1 says `english` for the rules of `whisper`.
    if job.study.normalizer not in (None, learnt, "english" if learnt == "whisper" else None):
        raise InputError(
            f"{job.study.name}: the estimator in {job.folder} learnt WER under `normalizer: "
            f"{learnt}`, not {job.study.normalizer}. Use that one, or train again."
        )
    labels = job.labels([task for task in saved.get("classes", []) if job.corpus.files.find(task)])
    clips = [job.column("utterance_id"), job.column("split"), clip_keys(speech.clips, job.cache, job.workers)]
    inputs = [version("misheard"), saved, clips, speech.hypotheses, speech.confidences, labels]
    return xxhash.xxh3_128_hexdigest(json.dumps(inputs).encode())


def _add(connection: DuckDBPyConnection, job: Job, name: str, estimates: Estimates, **about: object) -> None:
    if all(estimates.audio_errors):
        raise InputError(
            f"{job.study.name}: no audio could be read (the first clip: {estimates.audio_errors[0]}). "
            "Check the paths in the audio column."
        )
    tasks = {"tasks": ", ".join(estimates.tags), "n_tasks": len(estimates.tags)}
    tables.insert(connection, "estimators", 1, estimator=name, **(tasks | about))
    tables.add_estimates(connection, job, name, estimates)


def _write_default(connection: DuckDBPyConnection, job: Job, signature: str) -> None:
    from misheard_analysis.estimator.default.model import DefaultEstimator

    estimates = DefaultEstimator.load(job.folder).predict(job.speech, job.cache, job.workers)
    _add(
        connection,
        job,
        storage.DEFAULT,
        estimates,
        family=storage.DEFAULT,
        inputs="both",
        signature=signature,
    )
    connection.execute("delete from estimator.tags")
    ids = job.column("utterance_id")
    for task, tags in estimates.tags.items():
        tables.insert(
            connection, "tags", len(ids), task=task, utterance_id=ids, tag=[each[0] for each in tags]
        )


def _write_paper(connection: DuckDBPyConnection, job: Job, family: str, signature: str) -> None:
    from misheard_analysis.estimator.paper.family import Family

    paper = Family.load(job.folder, family)
    histories = {member.name: member.dev_mae for member in paper.description.members}
    for name, estimates in paper.predict(job.speech, job.cache, job.workers).items():
        about: dict[str, object] = {"tasks": None, "n_tasks": None}  # the ensemble
        if history := histories.get(name):
            about = {"epochs": len(history), "best_epoch": int(np.argmin(history)) + 1}
        _add(
            connection,
            job,
            name,
            estimates,
            family=family,
            inputs=paper.description.inputs,
            signature=signature,
            **about,
        )
