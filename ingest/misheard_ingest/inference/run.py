"""From a model's name and some clips to a table of predictions, through the cache and the workers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from typing import Literal

import pyarrow as pa

from misheard_ingest.audio.cached import Result, cached_map
from misheard_ingest.audio.clips import Clip
from misheard_ingest.errors import InputError
from misheard_ingest.inference.checkpoint import Checkpoint, resolve
from misheard_ingest.runtime.cache import Cache
from misheard_ingest.workers import Workers

Precision = Literal["float32", "bfloat16"]

# Raise this when a change here alters what a model outputs: cached predictions are then stale.
_PREDICTION_VERSION = 1
_CLIPS_PER_BATCH = 16
_SCHEMA = pa.schema(
    {
        "hypothesis": pa.string(),
        "labels": pa.list_(pa.string()),
        "ranked_labels": pa.list_(pa.string()),
        "confidence": pa.float64(),
        "error": pa.string(),
    }
)


@dataclass(frozen=True)
class Inference:
    """A model's predictions, a row a clip. `revision` is its commit, or a hash of its folder."""

    task: Literal["asr", "classification"]
    revision: str
    table: pa.Table


def infer(
    hub: str,
    clips: Sequence[Clip],
    cache: Cache,
    workers: Workers,
    *,
    revision: str | None = None,
    language: str | None = None,
    spoken: Sequence[str | None] | None = None,
    precision: Precision = "float32",
) -> Inference:
    """Run a model, named as on the Hugging Face Hub or by an absolute folder, on the clips not yet cached.

    `language` is for multilingual Whisper models, which otherwise guess it for each clip.
    """
    _require_extra(hub)
    checkpoint = resolve(hub, revision)
    if language and checkpoint.has_language_adapters:
        raise InputError(
            f"Misheard cannot switch {hub} to the language {language!r}. Load it with that `target_lang` "
            "in transformers, save it to a folder, and name the folder without `language`."
        )
    if checkpoint.family != "whisper":
        language = None
    results = cached_map(
        partial(_predict, checkpoint, language, precision),
        clips,
        kind="inference",
        settings={
            "version": _PREDICTION_VERSION,
            "revision": checkpoint.revision,
            "language": language,
            "precision": precision,
        },
        cache=cache,
        workers=workers,
        load="model",
        description=f"Running {hub}",
        batch_size=_CLIPS_PER_BATCH,
    )
    task: Literal["asr", "classification"] = "classification" if checkpoint.family == "classifier" else "asr"
    return Inference(task, checkpoint.revision, pa.Table.from_pylist(results, schema=_SCHEMA))


def _require_extra(hub: str) -> None:
    if not all(find_spec(name) for name in ("torch", "transformers")):
        raise InputError(
            f"Running the model {hub!r} needs the `models` extra, here and on any cluster's workers. "
            'In a clone of Misheard, run: pip install ".[models]"'
        )


def _predict(checkpoint: Checkpoint, language: str | None, precision: str, clips: list[Clip]) -> list[Result]:
    _require_extra(checkpoint.name)
    from misheard_ingest.inference.predictors import predict

    return predict(checkpoint, language, precision, clips)
