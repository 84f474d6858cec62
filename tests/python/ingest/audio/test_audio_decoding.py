import io
import os
import random
import struct
from contextlib import suppress

import av
import numpy as np
import pytest
import soundfile

from misheard_ingest.audio import clips, decoding
from misheard_ingest.audio.clips import AudioError, Clip
from misheard_ingest.audio.decoding import load
from signals import RATE, encoded, gap, noise, recorded, tone, two_words

LOSSLESS = [("WAV", "PCM_16"), ("WAV", "PCM_24"), ("WAV", "FLOAT"), ("WAVEX", None), ("FLAC", None)]
LOSSLESS += [("AIFF", None), ("AU", None), ("NIST", None), ("RF64", None), ("W64", None), ("CAF", None)]
LOSSY = [("MP3", None), ("OGG", "VORBIS"), ("OGG", "OPUS")]
SOUND = tone(4, 331) * np.linspace(0.2, 1, 4 * RATE) + noise(4, 0.01)


@pytest.fixture(params=["file", "bytes"])
def stored(request, tmp_path):
    def store(data, **segment):
        if request.param == "bytes":
            return Clip(data=data, **segment)
        path = tmp_path / "ünï code.raw"  # the name must not matter
        path.write_bytes(data)
        return Clip(str(path), **segment)

    return store


def reason(clip):
    with pytest.raises(AudioError) as raised:
        load(clip)
    return raised.value.reason


def without_xing_frame(data):
    return data[data.index(data[:2], 100) :]


@pytest.mark.parametrize(("format", "subtype"), LOSSLESS + LOSSY)
def test_a_whole_file_and_a_segment_of_it_give_the_samples(stored, format, subtype):
    data = encoded(SOUND, format=format, subtype=subtype)
    whole = load(stored(data))
    assert (whole.sample_rate, whole.channels, whole.samples.dtype) == (RATE, 1, np.float32)
    lossy = (format, subtype) in LOSSY
    assert np.std(whole.samples - SOUND) < (0.02 if lossy else 1e-4)
    segment = load(stored(data, start=2.25, end=3.5)).samples
    np.testing.assert_allclose(segment, whole.samples[36_000:56_000], atol=2e-3 if lossy else 0)


@pytest.mark.parametrize(("format", "subtype"), LOSSLESS + LOSSY)
@pytest.mark.parametrize("kept", [0.6, 0.99])
def test_a_truncated_file_is_noticed(stored, format, subtype, kept):
    data = encoded(SOUND, format=format, subtype=subtype)
    assert "truncated" in reason(stored(data[: int(kept * len(data))]))


@pytest.mark.parametrize("format", ["WAV", "FLAC", "MP3", "OGG"])
def test_only_the_intact_part_of_a_truncated_recording_is_usable(stored, format):
    data = encoded(SOUND, format=format)
    data = data[: int(0.8 * len(data))]
    assert len(load(stored(data, start=0.5, end=1.0)).samples) == RATE // 2
    assert "truncated" in reason(stored(data, start=2.0, end=3.9))


@pytest.mark.parametrize("size", [0xFFFFFFFF, 0x7FFFFFFF, 0x7FFFF000, 2 * len(SOUND) + 44])
def test_a_wav_with_a_made_up_size_is_whole(stored, size):
    data = bytearray(encoded(SOUND))
    data[4:8] = data[40:44] = struct.pack("<I", size)
    assert len(load(stored(bytes(data))).samples) == len(SOUND)


@pytest.mark.parametrize("rate", [8_000, 16_000, 44_100])
@pytest.mark.parametrize("channels", [1, 2])
@pytest.mark.parametrize("mode", ["CONSTANT", "VARIABLE"])
def test_an_mp3_that_states_no_length_is_read_to_its_end(stored, rate, channels, mode):
    loud_then_quiet = np.concatenate([noise(0.5, rate=rate), gap(2.5, rate)])
    tracks = np.tile(loud_then_quiet[:, None], channels)
    data = without_xing_frame(encoded(tracks, rate, "MP3", bitrate_mode=mode, compression_level=0.5))
    assert 3 * rate <= len(load(stored(data)).samples) <= 3 * rate + 2 * 1152
    assert reason(stored(data[:-9])) == clips.TRUNCATED


def test_tags_around_an_mp3_change_nothing(stored):
    data = encoded(SOUND, format="MP3")
    picture = b"APIC" + (100).to_bytes(4) + bytes(2) + data[:100]
    tagged = b"ID3\3\0\0\0\0\0" + bytes([len(picture)]) + picture + data + b"TAG" + bytes(124) + b"\xff"
    np.testing.assert_array_equal(load(stored(tagged)).samples, load(stored(data)).samples)


def test_joined_mp3s_are_read_whole(stored):
    assert len(load(stored(2 * encoded(SOUND, format="MP3"))).samples) / RATE == pytest.approx(8, abs=0.25)


def test_channels_are_averaged_and_opposite_phase_does_not_cancel():
    left, right = tone(1, 200), tone(1, 310)
    apart = load(Clip(data=encoded(np.stack([left, right], axis=1))))
    np.testing.assert_allclose(apart.samples, (left + right) / 2, atol=1e-4)
    opposed = load(Clip(data=encoded(np.stack([left, -left], axis=1))))
    np.testing.assert_allclose(np.abs(opposed.samples), np.abs(left), atol=1e-4)
    assert opposed.channels == 2


def test_resampling_keeps_the_sound():
    audio = load(Clip(data=encoded(tone(1, rate=44_100), 44_100)))
    np.testing.assert_allclose(audio.resampled(RATE)[200:-200], tone(1)[200:-200], atol=1e-3)


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf, 1e30])
def test_samples_that_are_not_numbers_are_refused(value):
    samples = two_words()
    samples[9_000] = value
    assert reason(Clip(data=encoded(samples, subtype="FLOAT"))) == decoding.NOT_NUMBERS


def test_what_is_not_audio_has_its_reason(stored, tmp_path):
    assert reason(stored(b"")) == reason(stored(encoded(gap(0)))) == clips.EMPTY
    assert reason(stored(b"<html>Not found</html>")) == clips.UNKNOWN_FORMAT
    assert reason(Clip()) == clips.NO_AUDIO
    assert reason(Clip(str(tmp_path / "absent.wav"))) == reason(Clip("a\0b")) == clips.ABSENT
    os.mkfifo(tmp_path / "pipe")
    assert reason(Clip(str(tmp_path))) == reason(Clip(str(tmp_path / "pipe"))) == clips.NOT_A_FILE


@pytest.mark.parametrize(
    ("start", "end", "expected"),
    [
        (2, 2, decoding.BAD_SEGMENT),
        (2, 1, decoding.BAD_SEGMENT),
        (np.nan, None, decoding.BAD_SEGMENT),
        (0, np.nan, decoding.BAD_SEGMENT),
        (4, None, decoding.OUTSIDE),
        (-1, 2, decoding.OUTSIDE),
        (1, 2500, decoding.OUTSIDE),
        (1, np.inf, decoding.OUTSIDE),
        (1, 1.00001, clips.EMPTY),
    ],
)
def test_a_bad_segment_has_its_reason(start, end, expected):
    assert reason(Clip(data=encoded(SOUND), start=start, end=end)) == expected


def test_a_segment_may_overshoot_a_little():
    assert len(load(Clip(data=encoded(SOUND), start=-0.1, end=4.2)).samples) == len(SOUND)


def test_a_very_long_recording_is_refused_whole_and_read_in_segments(tmp_path):
    path = tmp_path / "day.wav"
    size = 24 * 3600 * RATE * 2
    header = bytearray(encoded(gap(0)))
    header[4:8], header[40:44] = struct.pack("<I", size + 36), struct.pack("<I", size)
    with path.open("wb") as sparse:
        sparse.write(header)
        sparse.seek(size - 2 * len(SOUND), os.SEEK_CUR)
        sparse.write(encoded(SOUND)[44:])
    assert reason(Clip(str(path))) == decoding.TOO_LONG
    np.testing.assert_allclose(load(Clip(str(path), start=24 * 3600 - 4)).samples, SOUND, atol=1e-4)
    path.unlink()


@pytest.mark.parametrize(
    ("format", "subtype"),
    [("WAV", "FLOAT"), ("FLAC", None), *LOSSY, ("ipod", "aac"), ("adts", "aac"), ("webm", "libopus")],
)
def test_a_damaged_file_gives_audio_or_a_reason(format, subtype):
    generator = random.Random(0)
    sound = SOUND[:8000]
    whole = recorded(sound, format, subtype) if format.islower() else encoded(sound, RATE, format, subtype)
    for _ in range(100):
        data = bytearray(whole[: generator.choice([len(whole), generator.randrange(1, len(whole))])])
        for _ in range(generator.randrange(4)):
            data[generator.randrange(min(len(data), generator.choice([60, 9999])))] = generator.randrange(256)
        with suppress(AudioError):
            samples = load(Clip(data=bytes(data))).samples
            assert len(samples)
            assert np.isfinite(samples).all()


@pytest.mark.parametrize("rate", [8_000, 22_050, 48_000])
@pytest.mark.parametrize(("mode", "compression"), [("CONSTANT", 0.99), ("CONSTANT", 0.3), ("VARIABLE", 0.6)])
def test_mp3_segments_match_libsndfile_and_print_nothing(capfd, rate, mode, compression):
    sound = np.stack([two_words(rate), noise(3, 0.01, rate)], axis=1)
    data = encoded(sound, rate, "MP3", bitrate_mode=mode, compression_level=compression)
    expected, _ = soundfile.read(io.BytesIO(data), dtype="float32")
    whole = load(Clip(data=data)).tracks
    np.testing.assert_allclose(whole[: 2 * rate], expected[: 2 * rate], atol=1e-5)
    capfd.readouterr()
    for first in [*range(0, 2 * rate, rate // 7), len(whole) - rate]:
        segment = load(Clip(data=data, start=first / rate, end=first / rate + 1)).tracks
        np.testing.assert_allclose(segment, whole[first : first + rate], atol=1e-5)
    assert capfd.readouterr().err == ""


def test_truncation_is_noticed_behind_much_metadata():
    data = bytearray(encoded(SOUND))
    data[36:36] = 200 * (b"JUNK" + struct.pack("<I", 4) + bytes(4))
    data[4:8] = struct.pack("<I", len(data) - 8)
    assert len(load(Clip(data=bytes(data))).samples) == len(SOUND)
    assert reason(Clip(data=bytes(data[:50_000]))) == clips.TRUNCATED


def test_joined_ogg_streams_are_not_read_in_part():
    first, second = (encoded(SOUND, format="OGG") for _ in range(2))
    assert "several Ogg streams" in reason(Clip(data=first + second))


def test_a_segment_is_cut_from_a_codec_that_cannot_seek():
    data = encoded(SOUND, 8_000, subtype="GSM610")
    segment = load(Clip(data=data, start=1, end=2)).samples
    np.testing.assert_array_equal(segment, load(Clip(data=data)).samples[8_000:16_000])


@pytest.mark.parametrize(
    ("container", "codec", "options"),
    [
        ("ipod", "aac", {}),
        ("ipod", "alac", {}),
        ("mp4", "aac", {"movflags": "frag_keyframe+empty_moov"}),  # as Safari records
        ("adts", "aac", {}),
        ("matroska", "aac", {}),
        ("webm", "libopus", {}),
        ("webm", "libopus", {"live": "1"}),  # as Chrome records
    ],
)
def test_what_phones_and_browsers_record_is_read(stored, container, codec, options):
    data = recorded(np.stack([SOUND, tone(4, 120, 0.1)], axis=1), container, codec, **options)
    with av.open(io.BytesIO(data)) as file:
        expected = sum(frame.samples / frame.sample_rate for frame in file.decode())
    whole = load(stored(data))
    rate = whole.sample_rate
    assert len(whole.samples) / rate == pytest.approx(expected, abs=0.001) and 3.99 < expected < 4.1
    assert np.std(load(stored(data, channel=1)).samples[rate:-rate]) == pytest.approx(0.0707, rel=0.05)
    segment, first = load(stored(data, start=2.25, end=3.5)).samples, round(2.25 * rate)
    shifts = range(first - rate // 1000, first + rate // 1000)  # WebM counts in milliseconds
    assert len(segment) == 1.25 * rate
    assert min(np.std(whole.samples[at : at + len(segment)] - segment) for at in shifts) < 0.005
    if "live" not in options:
        assert "truncated" in reason(stored(data[: int(0.9 * len(data))]))


def test_amr_is_read(stored):
    data = b"#!AMR\n" + 100 * (b"\x3c" + bytes(range(31)))  # frames of 20 ms
    audio = load(stored(data))
    assert (audio.sample_rate, len(audio.samples)) == (8_000, 16_000)
    assert reason(stored(data[:-9])) == clips.TRUNCATED


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\n{}\n#EXT-X-ENDLIST\n"),
        ("list.ffconcat", "ffconcat version 1.0\nfile other.aac\n"),
    ],
)
def test_a_playlist_is_not_followed(tmp_path, monkeypatch, name, text):
    monkeypatch.chdir(tmp_path)
    (other := tmp_path / "other.aac").write_bytes(recorded(SOUND, "adts", "aac"))
    (path := tmp_path / name).write_text(text.format(other))
    with av.open(str(path)) as unguarded:
        assert next(unguarded.decode()).samples
    assert reason(Clip(str(path))) == reason(Clip(data=path.read_bytes())) == clips.UNKNOWN_FORMAT
    assert reason(Clip(f"file:{other}")) == reason(Clip("concat:other.aac")) == clips.ABSENT


@pytest.mark.parametrize(("format", "subtype"), [*LOSSLESS, *LOSSY, ("NIST", "ULAW")])
def test_a_stereo_file_gives_each_channel_and_is_noticed_when_truncated(format, subtype):
    tracks = np.stack([SOUND, noise(4, 0.003)], axis=1)
    data = encoded(tracks, format=format, subtype=subtype)
    both = load(Clip(data=data)).tracks
    for channel in (0, 1):
        np.testing.assert_array_equal(load(Clip(data=data, channel=channel)).samples, both[:, channel])
    assert reason(Clip(data=data, channel=2)) == decoding.NO_SUCH_CHANNEL
    assert "truncated" in reason(Clip(data=data[: int(0.7 * len(data))]))
