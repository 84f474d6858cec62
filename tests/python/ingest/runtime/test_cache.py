import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from misheard_ingest.audio import cached, fingerprints
from misheard_ingest.audio.cached import cached_map
from misheard_ingest.audio.clips import ABSENT, Clip
from misheard_ingest.audio.decoding import load
from misheard_ingest.errors import InputError
from misheard_ingest.runtime.cache import FORMAT_VERSION, Cache, default_folder
from misheard_ingest.workers import Workers
from signals import encoded, tone

WRITER = """
import os, signal, sys
from pathlib import Path
from misheard_ingest.runtime.cache import Cache
print(flush=True)
sys.stdin.read()
with Cache(Path(sys.argv[1])) as cache:
    for number in range(200):
        cache.put({b"shared": number, f"{sys.argv[2]}{number}".encode(): number})
    os.kill(os.getpid(), signal.SIGKILL)
"""


class Lengths:
    """Runs a cached function as a new run would, and notes which clips it was given."""

    def __init__(self, folder):
        self.folder = folder

    def __call__(self, clips, before=lambda: None, kind="length", settings=None):
        self.seen = []

        def lengths(batch):
            before()
            self.seen += batch
            return [{"length": len(load(clip).samples)} for clip in batch]

        with Cache(self.folder) as cache:
            options = {"kind": kind, "settings": settings or {}, "load": "light", "batch_size": 2}
            results = cached_map(lengths, clips, cache=cache, workers=Workers(), **options)
        return [result.get("length") or result["error"] for result in results]


@pytest.fixture
def lengths(tmp_path):
    return Lengths(tmp_path / "cache")


@pytest.fixture
def files(tmp_path):
    paths = [tmp_path / f"{number}.wav" for number in range(1, 6)]
    for number, path in enumerate(paths, start=1):
        path.write_bytes(encoded(tone(number / 160)))
    return [Clip(str(path)) for path in paths]


@pytest.fixture
def hashed(monkeypatch):
    paths = []
    hash_file = fingerprints._hash_file
    monkeypatch.setattr(fingerprints, "_hash_file", lambda path: paths.append(path) or hash_file(path))
    return paths


def test_a_second_run_neither_computes_nor_reads(lengths, files, hashed):
    assert lengths(files) == [100, 200, 300, 400, 500]
    hashed.clear()
    assert lengths(files[::-1]) == [500, 400, 300, 200, 100]
    assert lengths.seen == hashed == []


def test_only_new_content_costs_work(lengths, files, tmp_path):
    lengths(files[:2])
    copy = Clip(str(shutil.copy(files[0].path, tmp_path / "copy.wav")))
    embedded = Clip(data=Path(files[1].path).read_bytes())
    assert lengths([copy, files[2], embedded, files[2]]) == [100, 300, 200, 300]
    assert lengths.seen == [files[2]]


def test_another_kind_or_setting_is_computed_anew(lengths, files):
    for options in [{}, {"kind": "other"}, {"settings": {"a": 1, "b": 2}}]:
        lengths(files, **options)
        assert lengths.seen == files
    lengths(files, settings={"b": 2, "a": 1})
    assert lengths.seen == []


def test_a_file_replaced_with_the_same_size_and_time_is_noticed(lengths, files, tmp_path):
    lengths(files)
    before = Path(files[0].path).stat()
    other = tmp_path / "other.wav"
    other.write_bytes(encoded(tone(1 / 160, hz=900)))
    os.utime(other, ns=(before.st_atime_ns, before.st_mtime_ns))
    other.replace(files[0].path)
    lengths(files)
    assert lengths.seen == files[:1]


def test_a_recording_is_hashed_once_for_all_its_segments(lengths, files, hashed, monkeypatch):
    monkeypatch.setattr(fingerprints, "_CLIPS_PER_WINDOW", 3)
    monkeypatch.setattr(cached, "_CLIPS_PER_LOOKUP", 2)
    segments = [Clip(files[4].path, start=0.001, end=0.001 * end) for end in range(2, 12)]
    assert lengths(segments) == [16 * number for number in range(1, 11)]
    assert hashed == [files[4].path]


def test_an_interrupted_run_resumes(lengths, files):
    def interrupt():
        if len(lengths.seen) == 4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        lengths(files, before=interrupt)
    assert lengths(files) == [100, 200, 300, 400, 500]
    assert lengths.seen == files[4:]


def test_a_broken_clip_spoils_no_other_and_is_not_tried_again(lengths, files):
    clips = [Clip(data=b""), files[0]]
    assert lengths(clips) == lengths(clips) == ["the audio is empty", 100]
    assert lengths.seen == []


def test_a_file_that_was_absent_is_tried_again(lengths, files):
    path = Path(files[0].path)
    data = path.read_bytes()
    assert lengths(files[:1], before=path.unlink) == [ABSENT]  # it went after it was hashed
    assert lengths(files[:1]) == [ABSENT]
    path.write_bytes(data)
    assert lengths(files[:1]) == [100]


def test_values_keep_their_types(tmp_path):
    value = {"text": "né", "vector": b"\0\xff", "nested": [{"none": None}, 0.1, 2, True]}
    with Cache(tmp_path) as cache:
        cache.put({b"key": value})
    with Cache(tmp_path) as cache:
        assert cache.get([b"key", b"other"]) == {b"key": value}


def test_runs_that_start_together_and_are_killed_lose_nothing(tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    runs = [subprocess.Popen([sys.executable, "-c", WRITER, tmp_path, name], **pipes) for name in "abc"]
    for run in runs:
        run.stdout.readline()
        run.stdout.close()
    for run in runs:
        run.stdin.close()
    assert [run.wait() for run in runs] == [-9] * 3
    expected = {f"{name}{number}".encode(): number for name in "abc" for number in range(200)}
    with Cache(tmp_path) as cache:
        assert cache.get(expected) == expected


def test_a_newer_format_is_refused_and_left_as_it_is(tmp_path):
    cache = Cache(tmp_path)
    with closing(sqlite3.connect(cache.path)) as connection:
        connection.execute(f"pragma user_version = {FORMAT_VERSION + 1}")
    before = cache.path.read_bytes()
    with pytest.raises(InputError, match="newer Misheard"), cache:
        cache.put({b"key": 1})
    assert cache.path.read_bytes() == before


def test_a_damaged_or_unusable_cache_says_what_to_do(tmp_path):
    (tmp_path / "cache.sqlite").write_text("not a database" * 100)
    with pytest.raises(InputError, match="Delete it"), Cache(tmp_path) as cache:
        cache.get([b"key"])
    with pytest.raises(InputError, match="Set MISHEARD_CACHE"), Cache(tmp_path / "cache.sqlite") as cache:
        cache.get([b"key"])


def test_the_folder_can_be_chosen(monkeypatch, tmp_path):
    monkeypatch.setenv("MISHEARD_CACHE", str(tmp_path))
    assert default_folder() == tmp_path
    monkeypatch.delenv("MISHEARD_CACHE")
    assert "misheard" in default_folder().parts
