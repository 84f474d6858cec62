"""Decodes a clip, and refuses what would give wrong figures."""

import io
import math
import os
import stat
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO, Protocol

import numpy as np

from misheard_ingest.audio.clips import (
    ABSENT,
    DAMAGED,
    EMPTY,
    NO_AUDIO,
    NOT_A_FILE,
    TRUNCATED,
    Audio,
    AudioError,
    Clip,
    Samples,
)

MAX_HOURS = 3
MAX_SAMPLES = 1 << 30  # over all channels: 3 hours of 48 kHz stereo
SAMPLE_RATES = range(1_000, 768_001)

NO_SUCH_CHANNEL = "the file has no such channel"
NOT_NUMBERS = "the audio holds NaN, infinite or absurdly large samples"
BAD_SEGMENT = "the segment does not end after it starts"
OUTSIDE = "the segment lies outside the recording"
TOO_LONG = f"the clip is over {MAX_HOURS} hours or a billion samples long: cut it into segments"

_OVERSHOOT_SECONDS = 0.5  # segment times are often rounded, or come from another encoding of the recording
_LARGEST_SAMPLE = 2.0**32  # float files are sometimes scaled like integers
_OPPOSED_CORRELATION = -0.5


class Recording(Protocol):
    frames: int
    samplerate: int
    channels: int
    is_truncated: bool

    def read(self, first: int, last: int) -> Samples: ...


class _InMemory(io.BytesIO):
    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        """A damaged header can send a decoder before the start, and it would print the exception."""
        return super().seek(max(offset, 0) if whence == os.SEEK_SET else offset, whence)


def load(clip: Clip) -> Audio:
    try:
        with _open(clip) as file:
            recording = _recording(file, clip)
            tracks = recording.read(*_frame_range(clip, recording))
    except OSError as error:
        raise AudioError.from_os_error(error) from None
    if not len(tracks):
        raise AudioError(DAMAGED)
    if clip.channel is not None:
        if not 0 <= clip.channel < recording.channels:
            raise AudioError(NO_SUCH_CHANNEL)
        tracks = tracks[:, [clip.channel]]
    if not -_LARGEST_SAMPLE <= tracks.min() <= tracks.max() <= _LARGEST_SAMPLE:
        raise AudioError(NOT_NUMBERS)
    return Audio(_mixed(tracks), recording.samplerate, recording.channels, tracks)


def _open(clip: Clip) -> BinaryIO:
    if clip.data is not None:
        return _InMemory(clip.data)
    if not clip.path:
        raise AudioError(NO_AUDIO)
    if "\0" in clip.path:
        raise AudioError(ABSENT)
    if not stat.S_ISREG(Path(clip.path).stat().st_mode):  # opening a pipe would wait for ever
        raise AudioError(NOT_A_FILE)
    return _nameless(clip.path)


def _nameless(path: str) -> BinaryIO:
    """No decoder learns the name: the format must follow from the content, as the cache's keys do."""
    return os.fdopen(os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0)), "rb", buffering=0)


def _recording(file: BinaryIO, clip: Clip) -> Recording:
    from misheard_ingest.audio.sndfile import open_sound  # loads libsndfile

    head = file.read(1024)
    if not head:
        raise AudioError(EMPTY)
    file.seek(0)
    if sound := open_sound(file, head):
        return sound
    if clip.data is not None:
        return _split(clip.data, None)
    status = os.fstat(file.fileno())
    return _split(str(clip.path), (status.st_ino, status.st_size, status.st_ctime_ns, status.st_mtime_ns))


@lru_cache(maxsize=2)  # a recording's segments mostly come one after another
def _split(source: str | bytes, version: object) -> Recording:
    from misheard_ingest.audio.ffmpeg import PacketRecording

    with _InMemory(source) if isinstance(source, bytes) else _nameless(source) as file:
        return PacketRecording(file)


def _frame_range(clip: Clip, sound: Recording) -> tuple[int, int]:
    """The clip's first frame and the one after its last. The intact part of a truncated file is usable."""
    rate, length = sound.samplerate, sound.frames
    if rate not in SAMPLE_RATES:
        raise AudioError(DAMAGED)
    duration = length / rate
    start, end = clip.start or 0.0, duration if clip.end is None else clip.end
    if sound.is_truncated and not end < duration:
        raise AudioError(TRUNCATED)
    if length <= 0:
        raise AudioError(EMPTY)
    if math.isnan(start) or (clip.end is not None and not start < end):
        raise AudioError(BAD_SEGMENT)
    if not (-_OVERSHOOT_SECONDS <= start < duration and 0 < end <= duration + _OVERSHOOT_SECONDS):
        raise AudioError(OUTSIDE)
    first, last = max(0, round(start * rate)), min(length, round(end * rate))
    if first == last:
        raise AudioError(EMPTY)
    if last - first > min(MAX_HOURS * 3600 * rate, MAX_SAMPLES // sound.channels):
        raise AudioError(TOO_LONG)
    return first, last


def _mixed(tracks: Samples) -> Samples:
    """The mean of the channels, with any that is wired in opposite phase turned over so as not to cancel."""
    channels = tracks.shape[1]
    if channels == 1:
        return tracks[:, 0]
    columns = list(tracks.T)
    energies = [_dot(column, column) for column in columns]
    loudest = int(np.argmax(energies))
    mixed = np.zeros(len(tracks), np.float32)
    for column, energy in zip(columns, energies, strict=True):
        if _dot(column, columns[loudest]) < _OPPOSED_CORRELATION * math.sqrt(energy * energies[loudest]):
            mixed -= column
        else:
            mixed += column
    mixed /= channels
    return mixed


def _dot(left: Samples, right: Samples) -> float:
    return float(np.einsum("i,i->", left, right, dtype=np.float64))
