"""Makes sure that a cluster's workers see the audio files that this machine sees."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from misheard_ingest.audio.clips import Clip
from misheard_ingest.errors import InputError
from misheard_ingest.workers import Load, Workers


def absolute(clip: Clip) -> Clip:
    """Workers do not share this process's working folder."""
    if clip.data is not None or not clip.path or os.path.isabs(clip.path):  # noqa: PTH117  # much faster
        return clip
    return replace(clip, path=str(Path(clip.path).absolute()))


def map_over_files[Batch, Result](
    workers: Workers, function: Callable[[Batch], Result], work: Iterable[tuple[Batch, list[str]]], load: Load
) -> Iterator[Result]:
    """`Workers.map` over batches that come with the paths they read.

    A file that a worker lacks, or holds another version of, is a fault of the cluster and not of the clip.
    """
    if workers.scheduler is None:
        return workers.map(function, (batch for batch, _ in work), load)
    sized = ((batch, {path: _readable_size(path) for path in paths}) for batch, paths in work)
    return workers.map(partial(_check_and_run, function), sized, load)


def _check_and_run[Batch, Result](
    function: Callable[[Batch], Result], work: tuple[Batch, dict[str, int | None]]
) -> Result:
    batch, sizes = work
    for path, size in sizes.items():
        if size is not None and (found := _readable_size(path)) != size:
            problem = "cannot read" if found is None else "has a different file at"
            raise InputError(
                f"A worker of the cluster {problem} {path}. "
                "Mount the audio on every worker under the path that it has here."
            )
    return function(batch)


def _readable_size(path: str) -> int | None:
    try:
        return Path(path).stat().st_size if os.access(path, os.R_OK) else None
    except OSError:
        return None
