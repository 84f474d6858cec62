"""Cuts the examples' audio out of its files, as small MP3 clips that any browser plays."""

import base64
import io
from dataclasses import replace

import numpy as np

from misheard.queries.marts import Row
from misheard.report import limits
from misheard_ingest.audio.clips import Audio, AudioError, Clip
from misheard_ingest.audio.decoding import load

_RATE = 16_000
_COMPRESSION = 0.8  # about 32 kbit/s


def add_clips(shown: list[tuple[Row, Row]], room: int) -> list[Row]:
    """The usable clips that fit into `room` bytes. Each example that has one gets its number."""
    clips: list[Row] = []
    numbers: dict[Clip, int | None] = {}
    for example, utterance in shown:
        start, end, channel = (utterance.get(f"audio_{key}") for key in ("start", "end", "channel"))
        clip = Clip(utterance["audio_path"], start=start, end=end, channel=channel)
        if clip.path and clip not in numbers and room > 0:
            numbers[clip] = None
            if encoded := _encoded(clip):
                room -= len(encoded["mp3"])
                if room >= 0:
                    numbers[clip] = len(clips)
                    clips.append(encoded)
        example["clip"] = numbers.get(clip)
    return clips


def _encoded(clip: Clip) -> Row | None:
    import soundfile

    try:
        samples = _opening(clip).resampled(_RATE)
    except AudioError:
        return None
    kept, file = samples[: limits.CLIP_SECONDS * _RATE], io.BytesIO()
    if not len(kept):
        return None
    kept = kept / max(1, float(np.abs(kept).max()))
    soundfile.write(file, kept, _RATE, format="MP3", compression_level=_COMPRESSION, bitrate_mode="CONSTANT")
    return {"mp3": base64.b64encode(file.getvalue()).decode(), "is_cut": len(kept) < len(samples)}


def _opening(clip: Clip) -> Audio:
    """A little more than is kept, so that a long recording is never decoded whole."""
    from misheard_ingest.audio.decoding import OUTSIDE  # loads the decoders

    end = (clip.start or 0) + limits.CLIP_SECONDS + 1
    try:
        return load(replace(clip, end=min(end, clip.end or end)))
    except AudioError as error:
        if error.reason != OUTSIDE or clip.end is not None:
            raise
    return load(clip)
