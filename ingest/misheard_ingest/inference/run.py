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

# Raise a version when a change here alters what those models output: their cached predictions are then stale.
_VERSION_WITHOUT_LANGUAGE = 1
_VERSION_WITH_LANGUAGE = 2
_VOICE_PRINT_VERSION = 1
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

    `language` is set on the model. `spoken` has each clip's, for a checkpoint that names none itself.
    """
    _require_extra(hub)
    checkpoint = resolve(hub, revision)
    takes_language = checkpoint.family in ("whisper", "seq2seq") or checkpoint.has_language_adapters
    settings = {
        "version": _VERSION_WITH_LANGUAGE if takes_language else _VERSION_WITHOUT_LANGUAGE,
        "revision": checkpoint.revision,
        "language": language if takes_language else None,
        "precision": precision,
    }
    rows_by_language: dict[str | None, list[int]] = {}
    for row in range(len(clips)):
        own = spoken[row] if spoken and takes_language and not language else None
        rows_by_language.setdefault(own, []).append(row)
    results: dict[int, Result] = {}
    for own, rows in rows_by_language.items():
        predictions = cached_map(
            partial(_predict, checkpoint, language, own, precision),
            clips if len(rows) == len(clips) else [clips[row] for row in rows],
            kind="inference",
            settings=settings | ({"spoken": own} if own else {}),
            cache=cache,
            workers=workers,
            load="model",
            description=f"Running {hub}",
            batch_size=_CLIPS_PER_BATCH,
        )
        results.update(zip(rows, predictions, strict=True))
    table = pa.Table.from_pylist([results[row] for row in range(len(clips))], schema=_SCHEMA)
    task: Literal["asr", "classification"] = "classification" if checkpoint.family == "classifier" else "asr"
    return Inference(task, checkpoint.revision, table)


def voice_prints(hub: str, clips: Sequence[Clip], cache: Cache, workers: Workers) -> pa.ChunkedArray:
    """Half-precision numbers that describe each clip's voice, from a Whisper model. Null for a bad clip."""
    _require_extra(hub)
    checkpoint = resolve(hub, None)
    if checkpoint.family != "whisper":
        raise InputError(
            f"The `voice_model` {hub} is no Whisper model. Name one, such as openai/whisper-tiny."
        )
    results = cached_map(
        partial(_listen, checkpoint),
        clips,
        kind="voice_print",
        settings={"version": _VOICE_PRINT_VERSION, "revision": checkpoint.revision},
        cache=cache,
        workers=workers,
        load="model",
        description=f"Running {hub}",
    )
    return pa.chunked_array([[result.get("print") for result in results]], pa.large_binary())


def _require_extra(hub: str) -> None:
    if not all(find_spec(name) for name in ("torch", "transformers")):
        raise InputError(
            f"Running the model {hub!r} needs the `models` extra, here and on any cluster's workers. "
            'In a clone of Misheard, run: pip install ".[models]"'
        )


def _predict(
    checkpoint: Checkpoint, language: str | None, spoken: str | None, precision: str, clips: list[Clip]
) -> list[Result]:
    _require_extra(checkpoint.name)
    from misheard_ingest.inference.predictors import predict

    return predict(checkpoint, language, spoken, precision, clips)


def _listen(checkpoint: Checkpoint, clips: list[Clip]) -> list[Result]:
    _require_extra(checkpoint.name)
    from misheard_ingest.inference.listening import listen

    return listen(checkpoint, clips)
