"""Remembers, by a hash of its audio, which split and fold each clip of the training study was in."""

from collections.abc import Container, Sequence
from dataclasses import replace

from misheard_analysis.estimator.splits import Splits
from misheard_ingest.audio.clips import Clip
from misheard_ingest.audio.fingerprints import fingerprints
from misheard_ingest.runtime.cache import Cache
from misheard_ingest.workers import Workers


def clip_keys(clips: Sequence[Clip], cache: Cache, workers: Workers, known: Container[str] = ()) -> list[str]:
    """Empty for a clip whose file cannot be read.

    A channel of a clip that is `known` mixed takes that key, because training has heard it.
    """

    def keys(of: Sequence[Clip]) -> list[str]:
        return [
            each.hex()[:16] if isinstance(each, bytes) else "" for each in fingerprints(of, cache, workers)
        ]

    if not known or all(clip.channel is None for clip in clips):
        return keys(clips)
    pairs = zip(keys(clips), keys([replace(clip, channel=None) for clip in clips]), strict=True)
    return [mixed if own not in known and mixed in known else own for own, mixed in pairs]


def splits_by_key(keys: list[str], splits: Splits) -> dict[str, str]:
    """Audio that is in two splits counts as in the one that training saw most of."""
    pairs = list(zip(keys, splits.tolist(), strict=True))
    return {key: own for split in ("test", "dev", "train") for key, own in pairs if key and own == split}
