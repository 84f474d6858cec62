"""Runs a function over the clips whose results the cache lacks."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
import xxhash
from numpy.typing import NDArray

from misheard_ingest.audio.clips import TRANSIENT_REASONS, AudioError, Clip
from misheard_ingest.audio.fingerprints import fingerprints
from misheard_ingest.audio.shared_files import absolute, map_over_files
from misheard_ingest.runtime.cache import Cache
from misheard_ingest.runtime.progress import progress
from misheard_ingest.workers import Load, Workers

Result = dict[str, Any]
BatchFunction = Callable[[list[Clip]], list[Result]]
Job = tuple[Clip, list[str]]  # a clip and the parts that it lacks
PartsFunction = Callable[[list[Job]], list[dict[str, Result]]]

# Raise this when decoding changes: everything computed from audio is then stale.
_DECODING_VERSION = 2
_CLIPS_PER_LOOKUP = 1024
# A cache may hold these refusals of files that can now be read.
_OUTDATED = [
    {"error": "the file is not readable as WAV, FLAC, MP3, Ogg or Opus"},
    {"error": "the file does not state its length: encode it again, to a file and not a pipe"},
]


def cached_map(
    function: BatchFunction,
    clips: Sequence[Clip],
    *,
    kind: str,
    settings: Mapping[str, Any],
    cache: Cache,
    workers: Workers,
    load: Load = "heavy",
    description: str = "Reading audio",
    batch_size: int = 32,
) -> list[Result]:
    """A result a clip, in order: `function`'s, or `{"error": reason}` where the audio is unusable.

    `function` is picklable and gives a dict a clip, of JSON values and bytes. For an unusable clip it
    gives `{"error": error.reason}`, or lets the AudioError out, and its batch is then redone clip by clip.
    `kind` and `settings` (JSON values) must cover everything but the audio that a result depends on.
    """
    return list(
        cached_parts(
            partial(_as_one_part, function, kind),
            clips,
            parts={kind: dict(settings)},
            cache=cache,
            workers=workers,
            load=load,
            description=description,
            batch_size=batch_size,
        )
    )


def cached_parts(
    function: PartsFunction,
    clips: Sequence[Clip],
    *,
    parts: Mapping[str, Any],
    cache: Cache,
    workers: Workers,
    load: Load,
    description: str,
    batch_size: int,
) -> Iterator[Result]:
    """Like `cached_map`, for results made of parts (name -> settings) that are cached apart.

    Results wait in the cache and not in memory, and are yielded with their parts merged.
    """
    ledger = _Ledger(len(clips), parts, cache)
    with progress("Checking the cache", len(clips)) as advance:
        identified = enumerate(fingerprints(clips, cache, workers))
        while window := list(islice(identified, _CLIPS_PER_LOOKUP)):
            ledger.enter(window)
            advance(len(window))

    to_do = ledger.distinct_lacking()
    batches = [to_do[first : first + batch_size] for first in range(0, len(to_do), batch_size)]

    def work() -> Iterator[tuple[list[Job], list[str]]]:
        for batch in batches:
            jobs = [(absolute(clips[index]), ledger.lacking_parts(index)) for index in batch.tolist()]
            yield jobs, [clip.path for clip, _ in jobs if clip.path and clip.data is None]

    with progress(description, len(to_do)) as advance:
        for batch, results in zip(batches, map_over_files(workers, function, work(), load), strict=True):
            ledger.store(batch.tolist(), results)
            advance(len(batch))
    return ledger.results()


class _Ledger:
    """Each clip's fingerprint and what the cache lacks for it, in some twenty bytes a clip."""

    def __init__(self, n_clips: int, parts: Mapping[str, Any], cache: Cache) -> None:
        self._cache = cache
        self._salts = {
            part: json.dumps([_DECODING_VERSION, part, settings], sort_keys=True).encode()
            for part, settings in parts.items()
        }
        self._prints = np.zeros(n_clips, "V16")
        self._lacking = np.zeros((n_clips, len(parts)), bool)
        self._unidentified: dict[int, str] = {}
        self._not_stored: dict[bytes, Result] = {}

    def enter(self, window: list[tuple[int, bytes | str]]) -> None:
        indices = []
        for index, fingerprint in window:
            if isinstance(fingerprint, str):
                self._unidentified[index] = fingerprint
            else:
                self._prints[index] = fingerprint
                indices.append(index)
        for column, part in enumerate(self._salts):
            keys = self._keys(part, indices)
            stored = self._cache.stored(keys, ignoring=_OUTDATED)
            self._lacking[indices, column] = [key not in stored for key in keys]

    def distinct_lacking(self) -> NDArray[np.intp]:
        """The clips to work on, in order, without those that repeat an earlier one."""
        lacking = np.flatnonzero(self._lacking.any(axis=1))
        _, firsts = np.unique(self._prints[lacking], return_index=True)
        return lacking[np.sort(firsts)]

    def lacking_parts(self, index: int) -> list[str]:
        return [part for part, lacks in zip(self._salts, self._lacking[index].tolist(), strict=True) if lacks]

    def store(self, indices: list[int], results: list[dict[str, Result]]) -> None:
        lasting: dict[bytes, Result] = {}
        for part in self._salts:
            for key, by_part in zip(self._keys(part, indices), results, strict=True):
                if part in by_part:
                    transient = by_part[part].get("error") in TRANSIENT_REASONS
                    (self._not_stored if transient else lasting)[key] = by_part[part]
        self._cache.put(lasting)

    def results(self) -> Iterator[Result]:
        for first in range(0, len(self._prints), _CLIPS_PER_LOOKUP):
            indices = list(range(first, min(first + _CLIPS_PER_LOOKUP, len(self._prints))))
            keys_by_part = [self._keys(part, indices) for part in self._salts]
            stored = self._cache.get(key for keys in keys_by_part for key in keys)
            for index, *keys in zip(indices, *keys_by_part, strict=True):
                if index in self._unidentified:
                    yield {"error": self._unidentified[index]}
                    continue
                merged: Result = {}
                for key in keys:
                    merged |= self._not_stored[key] if key in self._not_stored else stored[key]
                yield merged

    def _keys(self, part: str, indices: list[int]) -> list[bytes]:
        salt = self._salts[part]
        return [xxhash.xxh3_128_digest(salt + fingerprint) for fingerprint in self._prints[indices].tolist()]


def _as_one_part(function: BatchFunction, kind: str, jobs: list[Job]) -> list[dict[str, Result]]:
    return [{kind: result} for result in _isolating_errors(function, [clip for clip, _ in jobs])]


def _isolating_errors(function: BatchFunction, clips: list[Clip]) -> list[Result]:
    try:
        return function(clips)
    except AudioError as error:
        if len(clips) == 1:
            return [{"error": error.reason}]
    return [result for clip in clips for result in _isolating_errors(function, [clip])]
