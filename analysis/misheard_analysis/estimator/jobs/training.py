"""Trains an estimator on a study and saves it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from misheard_analysis.estimator import storage
from misheard_analysis.estimator.data import Indices, Truth
from misheard_analysis.estimator.jobs.estimating import require_default
from misheard_analysis.estimator.jobs.job import Job, open_job
from misheard_analysis.estimator.splits import Splits, choose_splits, classes_of, is_fitted, speaker_codes
from misheard_ingest.corpus.transcripts import score_transcripts
from misheard_ingest.errors import InputError
from misheard_ingest.notes import counted
from misheard_ingest.raw.writing import needs_estimates
from misheard_ingest.study.settings import Study


@dataclass(frozen=True)
class Trained:
    family: str
    folder: Path
    remarks: list[str]


@dataclass(frozen=True)
class _Examples:
    truth: Truth
    speakers: Indices
    splits: Splits
    normalizer: str


def train_default(study: Study, db: Path, *, scheduler: str | None = None, **models: str) -> Trained:
    """`models` are the arguments of `Pretrained.named`."""
    with open_job(study, db, scheduler) as job:
        examples = _examples(job, storage.DEFAULT, job.tasks)
        from misheard_analysis.estimator.default.model import DefaultEstimator
        from misheard_analysis.estimator.pretrained.checkpoints import Pretrained

        pretrained = Pretrained.named(**models)
        estimator = DefaultEstimator.train(
            job.speech, **vars(examples), pretrained=pretrained, cache=job.cache, workers=job.workers
        )
        estimator.save(job.folder)
        trained = Trained(storage.DEFAULT, job.folder, _remarks(job, examples))
        if examples.normalizer not in ("english", "whisper") and "language" not in models:
            trained.remarks.append(
                "It assumed English. For another language, give --language, --ctc and --language-model."
            )
        return trained


def train_paper(
    study: Study,
    db: Path,
    *,
    scheduler: str | None = None,
    tasks: Sequence[str] | None = None,
    **settings: Any,
) -> Trained:
    """A network for each combination of `tasks`, by default the study's. For `settings`, see `Settings`."""
    with open_job(study, db, scheduler) as job:
        from misheard_analysis.estimator.paper.family import Family, Settings

        chosen = Settings(**settings)
        name = storage.PAPER_FAMILIES[chosen.inputs]
        examples = _examples(job, name, job.tasks if tasks is None else tasks)
        if needs_estimates(job.study, job.corpus):
            require_default(job)  # or the build that follows the training would fail
        family = Family.train(
            job.speech,
            **vars(examples),
            settings=chosen,
            folder=job.folder,
            cache=job.cache,
            workers=job.workers,
        )
        family.save(job.folder)
        return Trained(name, job.folder, _remarks(job, examples))


def _examples(job: Job, family: str, tasks: Sequence[str]) -> _Examples:
    study, corpus, speech = job.study, job.corpus, job.speech
    if not corpus.has("reference"):
        raise InputError(
            f"{study.name}: training needs references. Name their column in utterances.reference."
        )
    storage.check_replaceable(storage.path_of(job.folder, family))
    transcripts = score_transcripts(study, corpus, job.cache, job.workers, False, blank_is_unknown=True)
    normalizer, scores = str(transcripts.normalizer), list(transcripts.models.values())
    labels, speakers = job.labels(tasks), speaker_codes(job.column("speaker"), job.column("utterance_id"))
    truth = Truth.of(speech, job.column("reference"), scores, normalizer, labels)
    # These are free of any markup that the study's own settings explain.
    references = transcripts.references["normalized_reference"].to_pylist()
    truth = replace(truth, references=references, replacements=study.replace)
    try:
        splits = choose_splits(job.column("split") if corpus.has("split") else None, speakers, truth.is_known)
        for task, values in labels.items():
            classes_of(task, values, is_fitted(splits))
    except InputError as error:
        raise InputError(f"{study.name}: {error}") from None
    return _Examples(truth, speakers, splits, normalizer)


def _remarks(job: Job, examples: _Examples) -> list[str]:
    splits, speakers, remarks = examples.splits, examples.speakers, []
    sizes = ", ".join(f"{(splits == split).sum():,} {split}" for split in ("train", "dev", "test"))
    remarks.append(
        f"Utterances: {sizes}" + ("." if job.corpus.has("split") else ", split by speaker with a fixed seed.")
    )
    if n_unused := int((splits == "").sum()):
        remarks.append(
            f"Not trained on, for want of a reference or a split: {counted(n_unused, 'utterance')}."
        )
    if not job.corpus.has("speaker"):
        remarks.append(
            "The study names no speakers, so one may be in several splits and flatter these figures."
        )
    elif shared := set(speakers[is_fitted(splits)]) & set(speakers[splits == "test"]):
        remarks.append(
            f"Test shares {counted(len(shared), 'speaker')} with train or dev, which flatters its figures."
        )
    return remarks
