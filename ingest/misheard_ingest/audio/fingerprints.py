"""Identifies clips by what they hold, so that moving or copying audio costs no work."""

import os
import stat
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import xxhash

from misheard_ingest.audio.clips import ABSENT, NO_AUDIO, NOT_A_FILE, AudioError, Clip
from misheard_ingest.audio.shared_files import absolute, map_over_files
from misheard_ingest.audio.truncation import is_cut_sphere
from misheard_ingest.runtime.cache import Cache
from misheard_ingest.workers import Workers

_CLIPS_PER_WINDOW = 4096
_FILES_PER_BATCH = 64
_READ_BYTES = 1 << 20


def fingerprints(clips: Iterable[Clip], cache: Cache, workers: Workers) -> Iterator[bytes | str]:
    """For each clip, a hash of its content, segment and channel, or the reason why it has none."""
    # Embedded audio is hashed as it goes by, so that a window holds none of it.
    sources = (
        (clip.path if clip.data is None else xxhash.xxh3_128_digest(clip.data), _segment(clip))
        for clip in map(absolute, clips)
    )
    while window := list(islice(sources, _CLIPS_PER_WINDOW)):
        paths = dict.fromkeys(source for source, _ in window if source and isinstance(source, str))
        by_path = _hash_changed_files(paths, cache, workers)
        for source, segment in window:
            content = source if isinstance(source, bytes) else by_path[source] if source else NO_AUDIO
            yield content if isinstance(content, str) else xxhash.xxh3_128_digest(content + segment)


def _segment(clip: Clip) -> bytes:
    times = float(clip.start or 0), None if clip.end is None else float(clip.end)
    return repr(times if clip.channel is None else (*times, int(clip.channel))).encode()


def _hash_changed_files(paths: Iterable[str], cache: Cache, workers: Workers) -> dict[str, bytes | str]:
    """Each file's hash, or the reason why it has none. Only new and changed files are read."""
    hashes: dict[str, bytes | str] = {}
    stamps: dict[str, bytes] = {}
    for path in paths:
        try:
            stamps[path] = _stamp(path)
        except AudioError as error:
            hashes[path] = error.reason
    remembered = cache.get(stamps.values())
    hashes |= {path: remembered[stamp] for path, stamp in stamps.items() if stamp in remembered}
    changed = [path for path in stamps if path not in hashes]
    batches = [
        changed[first : first + _FILES_PER_BATCH] for first in range(0, len(changed), _FILES_PER_BATCH)
    ]
    work = ((batch, batch) for batch in batches)
    for batch, results in zip(batches, map_over_files(workers, _hash_files, work, "light"), strict=True):
        hashes.update(zip(batch, results, strict=True))
        cache.put({stamps[path]: hashes[path] for path in batch if isinstance(hashes[path], bytes)})
    # A cache may hold results for these from when they passed as whole.
    for path, content in hashes.items():
        if isinstance(content, bytes) and path.lower().endswith(".sph") and is_cut_sphere(path):
            hashes[path] = content + b"cut"
    return hashes


def _stamp(path: str) -> bytes:
    """Changes whenever the file does. The change time catches copies that keep size and modification time."""
    try:
        status = os.stat(path)  # noqa: PTH116  # building a Path costs more than the call
    except OSError as error:
        raise AudioError.from_os_error(error) from None
    except ValueError:  # a null byte
        raise AudioError(ABSENT) from None
    if not stat.S_ISREG(status.st_mode):
        raise AudioError(NOT_A_FILE)
    facts = (path, status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)
    return xxhash.xxh3_128_digest(ascii(facts).encode())


def _hash_files(paths: list[str]) -> list[bytes | str]:
    return [_hash_file(path) for path in paths]


def _hash_file(path: str) -> bytes | str:
    digest = xxhash.xxh3_128()
    try:
        with Path(path).open("rb", buffering=0) as file:
            while block := file.read(_READ_BYTES):
                digest.update(block)
    except OSError as error:
        return AudioError.from_os_error(error).reason
    return digest.digest()
