import io
import json
import random
import subprocess
import sys

import numpy as np
import pytest
import xxhash
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.pydub_method import pydub_durations
from misheard_ingest.audio import features
from misheard_ingest.audio.acoustics import ACOUSTIC_ATTRIBUTES, measure
from misheard_ingest.audio.clips import Clip
from misheard_ingest.audio.decoding import load
from misheard_ingest.runtime.cache import Cache
from misheard_ingest.workers import Workers
from signals import RATE, encoded, gap, noise, recorded, tone, two_words

DURATIONS = ["total_duration", "total_silence", "trimmed_duration"]
COSTLY = ["snr_db", "bandwidth_hz", "median_pitch_hz"]

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning:misheard_ingest")


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    with Cache(tmp_path_factory.mktemp("cache")) as cache:

        def one_row(samples, *arguments, **options):
            clip = Clip(data=encoded(samples, *arguments, **options))
            return measure([clip], ACOUSTIC_ATTRIBUTES, cache, Workers()).to_pylist()[0]

        yield one_row


def pick(row, names):
    return {name: row[name] for name in names}


def band_limited(samples, highest_hz, rate):
    spectrum = np.fft.rfft(samples)
    spectrum[np.fft.rfftfreq(len(samples), 1 / rate) > highest_hz] = 0
    return np.fft.irfft(spectrum)


def test_durations_and_pauses_are_the_true_ones(measured):
    row = measured(two_words())
    truth = {"total_duration": 3, "total_silence": 1.6, "trimmed_duration": 1.8, "pause_duration": 0.4}
    assert pick(row, truth) == pytest.approx(truth, abs=0.01)
    assert (row["n_pauses"], row["audio_error"]) == (1, None)


def test_a_gap_under_150_ms_is_no_pause(measured):
    row = measured(np.concatenate([tone(1), gap(0.12), tone(1), gap(0.2), tone(1), gap(0.3), tone(1)]))
    assert row["n_pauses"] == 2
    assert row["pause_duration"] == row["total_silence"] == pytest.approx(0.5, abs=0.02)
    assert row["trimmed_duration"] == row["total_duration"]


@pytest.mark.parametrize(
    ("rate", "gains", "format", "subtype"),
    [
        (44_100, [1, 1], "WAV", None),
        (44_100, [1, -1], "WAV", None),
        (22_050, [0, 1], "FLAC", None),
        (8_000, [1], "WAV", "ULAW"),
        (48_000, [1], "WAV", "PCM_24"),
        (48_000, [1e-4], "WAV", "FLOAT"),
        (44_100, [1, 1], "MP3", None),
        (16_000, [1], "OGG", "VORBIS"),
        (48_000, [1], "OGG", "OPUS"),
    ],
)
def test_every_encoding_gives_the_same_seconds(measured, rate, gains, format, subtype):
    row = measured(np.outer(two_words(rate), gains), rate, format, subtype)
    assert pick(row, DURATIONS) == pytest.approx(pick(measured(two_words()), DURATIONS), abs=0.01)
    assert (row["sample_rate"], row["channels"]) == (rate, len(gains))
    assert row["median_pitch_hz"] == pytest.approx(220, rel=0.01)


@pytest.mark.parametrize("seconds", [2.00031, 0.02])
def test_all_zero_audio_is_all_silence(measured, seconds):
    row = measured(gap(seconds))
    assert row["total_silence"] == row["total_duration"] > 0
    assert (row["trimmed_duration"], row["n_pauses"], row["clipping_share"]) == (0, 0, 0)
    assert {row[name] for name in [*COSTLY, "loudness_db", "audio_error"]} == {None}


@pytest.mark.parametrize("length", [1, 7, 17, 400, 799, 1700, 2401])
@pytest.mark.parametrize("level", [noise(1), np.full(RATE, 0.5)], ids=["noise", "constant"])
def test_a_very_short_clip_is_measured(measured, length, level):
    row = measured(level[:length])
    assert row["trimmed_duration"] == row["total_duration"] == pytest.approx(length / RATE)
    assert all(value is None or np.isfinite(value) for value in row.values())


def test_a_clip_of_minutes_is_measured(measured):
    row = measured(np.tile(two_words(8000), 45), 8000)
    assert (row["total_duration"], row["n_pauses"]) == (135, 89)
    assert row["total_silence"] == pytest.approx(45 * 1.6, rel=0.01)
    assert row["median_pitch_hz"] == pytest.approx(220, rel=0.01)


def test_real_speech_agrees_with_pydub(measured, real_data):
    paths = random.Random(0).sample(sorted((real_data / "speech" / "audio").rglob("*.opus")), 40)
    for path in paths:
        samples = load(Clip(str(path))).samples
        expected = pydub_durations(io.BytesIO(encoded(samples)))
        assert pick(measured(samples), DURATIONS) == pytest.approx(expected, abs=0.01), path


@settings(max_examples=25)
@given(
    stretches=st.lists(
        st.tuples(st.floats(0.01, 0.3), st.sampled_from([0, 0.001, 0.01, 0.03, 0.2])), min_size=1, max_size=6
    ),
    rate=st.sampled_from([8_000, 16_000, 22_050]),
    gains=st.sampled_from([[1], [1, -0.5]]),
)
def test_generated_sounds_agree_with_pydub(measured, stretches, rate, gains):
    parts = [noise(seconds, level, rate) for seconds, level in stretches]
    parts.insert(len(parts) // 2, noise(0.1, 0.05, rate))
    tracks = np.outer(np.concatenate(parts), gains)
    expected = pydub_durations(io.BytesIO(encoded(tracks, rate)))
    assert pick(measured(tracks, rate), DURATIONS) == pytest.approx(expected, abs=0.002)


@pytest.mark.parametrize(("amplitude", "expected"), [(1, -3.01), (0.1, -23.01), (0.01, -43.01)])
def test_loudness(measured, amplitude, expected):
    assert measured(tone(1, amplitude=amplitude))["loudness_db"] == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("later_gain", [1, 0.4])
@pytest.mark.parametrize("overdrive", [1.2, 2, 5])
def test_clipping_is_found_even_when_turned_down_later(measured, overdrive, later_gain):
    clipped = later_gain * np.clip(tone(1, 217, overdrive), -1, 1)
    truth = 1 - 2 / np.pi * np.arcsin(1 / overdrive)
    assert measured(clipped)["clipping_share"] == pytest.approx(truth, abs=0.005)
    one_of_two = np.stack([clipped, tone(1)], axis=1)
    assert measured(one_of_two)["clipping_share"] == pytest.approx(truth / 2, abs=0.005)


@pytest.mark.parametrize(
    ("hz", "amplitude", "rate"), [(1000, 0.9, RATE), (217, 0.5, RATE), (60, 0.12, 48_000)]
)
def test_a_clean_tone_is_not_clipped(measured, hz, amplitude, rate):
    assert measured(tone(1, hz, amplitude, rate), rate)["clipping_share"] == 0


@pytest.mark.parametrize("padding", [0, 1])
@pytest.mark.parametrize("truth", [0, 10, 20, 40])
def test_snr(measured, truth, padding):
    speech_power = np.mean(two_words()[8_000:36_800] ** 2)
    noisy = two_words() + noise(3, np.sqrt(speech_power / 10 ** (truth / 10)))
    padded = np.concatenate([gap(padding), noisy, gap(padding)])
    assert measured(padded)["snr_db"] == pytest.approx(truth, abs=1)


def test_snr_at_its_limits(measured):
    assert measured(noise(2))["snr_db"] == -10
    assert measured(two_words())["snr_db"] == 80
    assert measured(np.concatenate([gap(1), tone(1), gap(1)]))["snr_db"] == 80


@pytest.mark.parametrize(
    ("rate", "truth"), [(16_000, 3_400), (16_000, 8_000), (48_000, 4_000), (44_100, 15_000)]
)
def test_bandwidth(measured, rate, truth):
    sound = band_limited(noise(2, rate=rate), truth, rate) + 0.05
    assert measured(sound, rate)["bandwidth_hz"] == pytest.approx(truth, abs=100)


@pytest.mark.parametrize("lowest_harmonic", [1, 2])  # a telephone line removes the fundamental
@pytest.mark.parametrize("truth", [62, 85, 120, 207, 333, 450, 590])
def test_pitch(measured, truth, lowest_harmonic):
    voice = sum(tone(1, truth * k, 0.2 / k) for k in range(lowest_harmonic, 9))
    sound = np.concatenate([gap(1.5), voice, noise(1.2, 0.05)]) + noise(3.7, 0.01)
    assert measured(sound)["median_pitch_hz"] == pytest.approx(truth, rel=0.01)


def test_noise_has_no_pitch(measured):
    assert measured(noise(2))["median_pitch_hz"] is None


def test_a_costly_attribute_is_computed_when_wanted_and_only_once(tmp_path, monkeypatch):
    computed = []
    compute = features._compute
    monkeypatch.setattr(
        features, "_compute", lambda clip, parts: computed.append(parts) or compute(clip, parts)
    )
    clips = [Clip(data=encoded(two_words()))]
    with Cache(tmp_path) as cache:
        first = measure(clips, ["snr_db", "gender"], cache, Workers())
        second = measure(clips, ["snr_db", "median_pitch_hz"], cache, Workers())
        third = measure(clips, [], cache, Workers())
    assert computed == [["basics", "snr_db"], ["median_pitch_hz"]]
    nulls = [[table[name].null_count for name in COSTLY] for table in (first, second, third)]
    assert nulls == [[0, 1, 1], [0, 1, 0], [1, 1, 1]]


def test_broken_clips_keep_their_rows(tmp_path):
    good = encoded(two_words())
    clips = [
        Clip(data=b""),
        Clip(data=good),
        Clip(str(tmp_path / "absent.wav")),
        Clip(data=good[:5000]),
        Clip(),
    ]
    with Cache(tmp_path) as cache:
        table = measure(clips, COSTLY, cache, Workers())
        assert measure([], [], cache, Workers()).schema == table.schema
    assert table.column_names == ["audio_error", *ACOUSTIC_ATTRIBUTES]
    assert table["total_duration"].to_pylist() == [None, 3, None, None, None]
    assert table["audio_error"].to_pylist() == [
        "the audio is empty",
        None,
        "the file is absent",
        "the file is truncated",
        "no audio is named",
    ]


def test_the_attribute_names_load_no_audio_library():
    code = "import sys, misheard_ingest.audio.acoustics; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"av", "soundfile", "librosa", "scipy", "distributed", "loky", "torch"} & set(loaded.split())


def test_each_channel_is_measured_and_cached_apart(tmp_path):
    data = encoded(np.stack([tone(1, 120, 0.5), tone(1, 240, 0.005)], axis=1))
    with Cache(tmp_path) as cache:
        table = measure([Clip(data=data, channel=each) for each in (0, 1, None)], COSTLY, cache, Workers())
    assert table["median_pitch_hz"].to_pylist() == pytest.approx([120, 240, 120], rel=0.01)
    assert table["loudness_db"].to_pylist() == pytest.approx([-9, -49, -12], abs=0.1)


def test_a_format_1_cache_is_served_but_for_its_pitch_and_its_unknown_formats(tmp_path):
    def key(data, part, version):
        clip = xxhash.xxh3_128_digest(xxhash.xxh3_128_digest(data) + b"(0.0, None)")
        return xxhash.xxh3_128_digest(json.dumps([2, part, ["acoustics", version]]).encode() + clip)

    wav, m4a = encoded(tone(1)), recorded(tone(1), "ipod", "aac")
    with Cache(tmp_path) as cache:
        cache.put(
            {
                key(wav, "basics", 1): {"total_duration": 99.0},
                key(wav, "median_pitch_hz", 2): {"median_pitch_hz": 99.0},
                key(m4a, "basics", 1): {"error": "the file is not readable as WAV, FLAC, MP3, Ogg or Opus"},
            }
        )
        table = measure([Clip(data=wav), Clip(data=m4a)], ["median_pitch_hz"], cache, Workers())
    assert table["total_duration"].to_pylist() == [99, 1]
    assert table["median_pitch_hz"].to_pylist() == pytest.approx([220, 220], rel=0.01)
