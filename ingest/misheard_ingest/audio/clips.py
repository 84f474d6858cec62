"""A clip names some audio, and `Audio` is what it decodes to."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.float32]

NO_AUDIO = "no audio is named"
ABSENT = "the file is absent"
UNREADABLE = "the file could not be read"
NOT_A_FILE = "the path is not a file"
EMPTY = "the audio is empty"
TRUNCATED = "the file is truncated"
DAMAGED = "the file is truncated or damaged"
UNKNOWN_FORMAT = "the file is truncated, damaged or not audio in a known format"
# These say nothing about the audio itself, so they may be gone by the next run.
TRANSIENT_REASONS = frozenset({ABSENT, UNREADABLE})


class AudioError(Exception):
    """One clip is unusable. The reason names no file, so that equal faults can be counted."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason

    @classmethod
    def from_os_error(cls, error: OSError) -> AudioError:
        return cls(ABSENT if isinstance(error, FileNotFoundError | NotADirectoryError) else UNREADABLE)


@dataclass(frozen=True)
class Clip:
    """An audio file or its bytes (which win), whole or from `start` to `end` in seconds.

    `channel` counts from 0. Without one, the channels are mixed.
    """

    path: str | None = None
    data: bytes | None = None
    start: float | None = None
    end: float | None = None
    channel: int | None = None


@dataclass(frozen=True)
class Audio:
    """Mono samples, of one channel or a mix, with full scale at 1. The rate and channels are the file's."""

    samples: Samples
    sample_rate: int
    channels: int
    unmixed: Samples | None = field(default=None, repr=False)

    @property
    def tracks(self) -> Samples:
        """The samples before mixing, a column a channel."""
        return self.samples[:, None] if self.unmixed is None else self.unmixed

    def resampled(self, rate: int) -> Samples:
        if rate == self.sample_rate:
            return self.samples
        import soxr

        samples: Samples = soxr.resample(self.samples, self.sample_rate, rate)
        return samples
