"""Remembers, by a hash of its audio, which split and fold each clip of the training study was in."""

from collections.abc import Sequence

from misheard_analysis.estimator.splits import Splits
from misheard_ingest.audio.clips import Clip
from misheard_ingest.audio.fingerprints import fingerprints
from misheard_ingest.runtime.cache import Cache
from misheard_ingest.workers import Workers


def clip_keys(clips: Sequence[Clip], cache: Cache, workers: Workers) -> list[str]:
    """Empty for a clip whose file cannot be read."""
    return [
        each.hex()[:16] if isinstance(each, bytes) else "" for each in fingerprints(clips, cache, workers)
    ]


def splits_by_key(keys: list[str], splits: Splits) -> dict[str, str]:
    """Audio that is in two splits counts as in the one that training saw most of."""
    pairs = list(zip(keys, splits.tolist(), strict=True))
    return {key: own for split in ("test", "dev", "train") for key, own in pairs if key and own == split}
