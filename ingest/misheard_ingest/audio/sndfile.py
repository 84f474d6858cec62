"""Reads WAV, FLAC, Ogg, SPHERE and the like with libsndfile, which opens and seeks in them the fastest."""

import io
from typing import BinaryIO

import numpy as np
import soundfile

from misheard_ingest.audio.clips import DAMAGED, UNREADABLE, AudioError, Samples
from misheard_ingest.audio.truncation import is_truncated

_OGG_RUN_UP_SECONDS = 0.5  # a lossy decoder needs some audio before its output is right
_SYSTEM_ERROR = 2  # libsndfile's code for a fault of the disk or network, which must not be cached
_UNKNOWN_LENGTH = 2**63 - 1


class SoundRecording:
    """`frames` is its length in samples."""

    def __init__(self, sound: soundfile.SoundFile, is_cut: bool) -> None:
        self._sound, self.is_truncated = sound, is_cut
        self.frames, self.samplerate, self.channels = sound.frames, sound.samplerate, sound.channels

    def read(self, first: int, last: int) -> Samples:
        """Samples `first` to `last`, a column a channel."""
        sound = self._sound
        run_up = round(_OGG_RUN_UP_SECONDS * self.samplerate) if sound.format == "OGG" else 0
        start = max(0, first - run_up) if sound.seekable() else 0  # some telephone codecs cannot seek
        try:
            if start:
                sound.seek(start)
            if sound.subtype == "PCM_16":  # NumPy converts several times faster than libsndfile
                tracks: Samples = sound.read(last - start, dtype="int16", always_2d=True).astype(np.float32)
                tracks *= np.float32(2.0**-15)
            else:
                tracks = sound.read(last - start, dtype="float32", always_2d=True)
        except soundfile.LibsndfileError as error:
            raise AudioError(UNREADABLE if error.code == _SYSTEM_ERROR else DAMAGED) from None
        if len(tracks) < last - start:
            raise AudioError(DAMAGED)
        return tracks[first - start :]


def open_sound(file: BinaryIO, head: bytes) -> SoundRecording | None:
    """None for a file that libsndfile does not know, or whose length it would guess, as it does an MP3's."""
    if head.startswith((b"ID3", b"\xff")):
        return None
    try:
        sound = soundfile.SoundFile(file if isinstance(file, io.BytesIO) else file.fileno(), closefd=False)
    except soundfile.LibsndfileError as error:
        if error.code == _SYSTEM_ERROR:
            raise AudioError(UNREADABLE) from None
        return None
    position = file.tell()
    is_cut = is_truncated(file, head, sound.frames)
    file.seek(position)
    if sound.subtype.startswith("MPEG") or (sound.frames == _UNKNOWN_LENGTH and not is_cut):
        return None
    return SoundRecording(sound, is_cut)
