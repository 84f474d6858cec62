"""Reads MP3, AAC, MP4, WebM, AMR and WMA with FFmpeg, through PyAV.

A file is taken apart into packets once, which is far quicker than decoding it. That gives its true length,
which its header may not, and lets each segment be decoded alone, with no seeking.
"""

from bisect import bisect_left
from collections.abc import Iterator
from threading import Lock
from typing import Any, BinaryIO

import av
import numpy as np

from misheard_ingest.audio.clips import DAMAGED, EMPTY, UNKNOWN_FORMAT, AudioError, Samples

# Playlists and the like are not among these formats, and with no protocol nothing else can be opened.
_ONLY_THIS_FILE = {"format_whitelist": "mp3,aac,mov,matroska,amr,asf,flac,wav", "protocol_whitelist": "none"}
_RUN_UP_PACKETS = 40  # a decoder needs some audio before its output is right
_LONGEST_MP3_FRAME = 2881
_EDGE_PACKETS = 4  # more than an encoder's delay or padding
_SLOPPY_SECONDS = 0.1  # a stated length may count the encoder's delay, or a last picture


class PacketRecording:
    """The first audio stream of a file. `frames` is its length in samples."""

    def __init__(self, file: BinaryIO) -> None:
        try:
            self._container = av.open(file, "r", container_options=_ONLY_THIS_FILE)
        except av.FFmpegError, ValueError:
            raise AudioError(UNKNOWN_FORMAT) from None
        if not self._container.streams.audio or self._container.streams.audio[0].codec_context is None:
            raise AudioError(UNKNOWN_FORMAT)
        self._stream: Any = self._container.streams.audio[0]
        self._packets: list[Any] = []
        self._lock = Lock()  # a cluster's threads share a recording, and so its decoder
        self.is_truncated = self._split()
        opening = next((frame for _, frame in self._decoded(self._packets) if frame), None)
        if opening is None:
            raise AudioError(DAMAGED if self._packets or self.is_truncated else EMPTY)
        self.samplerate, self.channels = opening.sample_rate, opening.layout.nb_channels
        self._origin, self._layout = opening.pts, opening.layout
        packet, closing = [(self._packets[-1], None), *self._decoded(self._packets[-_EDGE_PACKETS:])][-1]
        self.is_truncated |= closing is None
        self.frames = self._position(closing or packet) + (closing.samples if closing else 0)

    def read(self, first: int, last: int) -> Samples:
        """Samples `first` to `last`, a column a channel."""
        start, stop = (bisect_left(self._packets, edge, key=self._position) for edge in (first, last))
        wanted = self._packets[max(0, start - _RUN_UP_PACKETS) : stop + _EDGE_PACKETS]
        as_floats = av.AudioResampler("fltp", self._layout, self.samplerate)
        parts: list[Samples] = []
        offset = n_lost = 0
        with self._lock:
            for _, frame in self._decoded(wanted):
                if frame is None:
                    n_lost += bool(parts)
                    continue
                if not parts:
                    offset = self._position(frame)
                try:
                    parts += [np.asarray(each.to_ndarray(), np.float32) for each in as_floats.resample(frame)]
                except av.FFmpegError, ValueError:  # the rate or the channels change on the way
                    raise AudioError(DAMAGED) from None
        # Where files were joined, the tags between them cost a packet.
        if not parts or offset > first or n_lost > 1 + len(wanted) / 100:
            raise AudioError(DAMAGED)
        return np.concatenate(parts, axis=1)[:, first - offset : last - offset].T

    def _split(self) -> bool:
        """Gather the packets, and say whether the file is truncated."""
        container, packets, end, is_cut = self._container, self._packets, 0.0, False
        try:
            for packet in container.demux():
                if packet.size and packet.pts is not None and packet.time_base:
                    end = max(end, (packet.pts + (packet.duration or 0)) * float(packet.time_base))
                    is_cut = packet.is_corrupt
                    if packet.stream_index == self._stream.index:
                        packets.append(packet)
        except av.FFmpegError:
            return True
        start, length = ((each or 0) / av.time_base for each in (container.start_time, container.duration))
        if container.format.name == "mp3" and packets:
            # An MP3 that states its length also states a delay. Some encoders count that header as audio.
            one_frame = float(packets[0].duration * packets[0].time_base)
            return _ends_inside_a_frame(packets) or (start > 0 and start + length > end + one_frame + 0.001)
        is_guess = container.format.name in ("aac", "amr")
        return is_cut or (not is_guess and length > end + _SLOPPY_SECONDS)

    def _decoded(self, packets: list[Any]) -> Iterator[tuple[Any, Any]]:
        """Each frame of audio with its packet, or None for a packet that does not decode."""
        decoder = self._stream.codec_context
        decoder.flush_buffers()
        for packet in packets:
            try:
                yield from ((packet, frame) for frame in decoder.decode(packet) if frame.pts is not None)
            except av.FFmpegError:
                yield packet, None

    def _position(self, part: Any) -> int:
        """The number of the first sample of a packet or frame."""
        return round(float((part.pts - self._origin) * self._stream.time_base * self.samplerate))


def _ends_inside_a_frame(packets: list[Any]) -> bool:
    """FFmpeg decodes part of an MP3 frame without complaint. Its parser knows the whole size."""
    ending = bytes(packets[-1])
    if not ending.startswith(b"\xff"):  # a tag
        packets.pop()
        return False
    whole = av.CodecContext.create("mp3", "r").parse(ending + bytes(_LONGEST_MP3_FRAME))
    return bool(whole) and whole[0].size > len(ending)
