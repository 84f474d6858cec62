"""Generated sounds whose true attributes are known, and ways to store them."""

import io

import av
import numpy as np
import soundfile

RATE = 16_000


def tone(seconds, hz=220, amplitude=0.3, rate=RATE):
    return amplitude * np.sin(2 * np.pi * hz * np.arange(round(seconds * rate)) / rate)


def gap(seconds, rate=RATE):
    return np.zeros(round(seconds * rate))


def noise(seconds, deviation=0.1, rate=RATE, seed=0):
    return np.random.default_rng(seed).normal(0, deviation, round(seconds * rate))


def two_words(rate=RATE):
    """3 s: 0.5 of silence, 0.8 of sound, a pause of 0.4, 0.6 of sound, 0.7 of silence."""
    parts = [gap(0.5, rate), tone(0.8, rate=rate), gap(0.4, rate), tone(0.6, rate=rate), gap(0.7, rate)]
    return np.concatenate(parts)


def encoded(samples, rate=RATE, format="WAV", subtype=None, **options):
    file = io.BytesIO()
    soundfile.write(file, samples, rate, format=format, subtype=subtype, **options)
    return file.getvalue()


def recorded(samples, container, codec, rate=RATE, **options):
    """As FFmpeg writes it. `options` are the container's."""
    file, tracks = io.BytesIO(), np.atleast_2d(samples.T).astype(np.float32, order="C")
    layout = "mono" if len(tracks) == 1 else "stereo"
    with av.open(file, "w", container, options=options) as output:
        stream = output.add_stream(codec, rate, layout=layout)
        frame = av.AudioFrame.from_ndarray(tracks, "fltp", layout)
        frame.sample_rate, frame.pts = rate, 0
        output.mux(stream.encode(frame) + stream.encode(None))
    return file.getvalue()
