import itertools
import os
import socket
import sys
from pathlib import Path

import pytest

from loopback_cluster import LOOPBACK, LoopbackCluster
from misheard_ingest.audio.acoustics import ACOUSTIC_ATTRIBUTES, measure
from misheard_ingest.audio.clips import Clip
from misheard_ingest.errors import InputError
from misheard_ingest.runtime import cluster as cluster_module
from misheard_ingest.runtime.cache import Cache
from misheard_ingest.workers import Workers
from signals import encoded, two_words


@pytest.fixture(scope="module")
def cluster():
    with LoopbackCluster() as cluster:
        cluster.add_workers(2)
        yield cluster


@pytest.fixture
def workers(cluster):
    with Workers(cluster.address) as workers:
        yield workers


@pytest.mark.parametrize("load", ["light", "heavy", "model"])
def test_every_load_runs_on_the_workers_in_order_and_lazily(cluster, workers, load):
    endless = itertools.count()
    results = list(itertools.islice(workers.map(lambda n: (-n, os.getpid()), endless, load), 12))
    assert [value for value, _ in results] == [-n for n in range(12)]
    assert {pid for _, pid in results} <= {worker.pid for worker in cluster.workers}
    assert next(endless) < 20


def test_a_batch_that_looks_like_a_dask_task_is_left_alone(workers):
    assert list(workers.map(lambda batch: batch, [(len, "abc")])) == [(len, "abc")]


@pytest.mark.parametrize("kind", [InputError, TimeoutError])
def test_an_error_arrives_as_itself(workers, kind):
    def refuse(_):
        raise kind("not this")

    with pytest.raises(kind, match=r"^not this$"):
        list(workers.map(refuse, [1]))


def test_relative_paths_embedded_audio_and_faults_give_the_local_table(workers, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.wav").write_bytes(encoded(two_words()))
    clips = [Clip("a.wav"), Clip("a.wav", start=1.0), Clip("absent.wav"), Clip(data=encoded(two_words() / 2))]
    with Cache(tmp_path / "here") as here, Cache(tmp_path / "there") as there:
        table = measure(clips, ACOUSTIC_ATTRIBUTES, there, workers)
        assert table == measure(clips, ACOUSTIC_ATTRIBUTES, here, Workers())
    assert table["total_duration"].to_pylist() == [3, 2, None, 3]


@pytest.mark.skipif(sys.platform != "linux", reason="needs a path that differs between processes")
@pytest.mark.parametrize("hashed_before", [False, True])
def test_audio_that_workers_cannot_see_stops_the_run(workers, tmp_path, monkeypatch, hashed_before):
    monkeypatch.chdir(tmp_path)
    Path("a.wav").write_bytes(encoded(two_words()))
    clips = [Clip("/proc/self/cwd/a.wav")]
    with Cache(tmp_path) as cache:
        if hashed_before:
            measure(clips, [], cache, Workers())
        with pytest.raises(InputError, match=r"cannot read .*a\.wav\. Mount"):
            measure(clips, ["snr_db"], cache, workers)


def test_another_version_on_the_cluster_is_refused(cluster, monkeypatch):
    here = os.getpid()
    monkeypatch.setattr(cluster_module, "version", lambda _: "2.0" if os.getpid() == here else "1.0")
    with pytest.raises(InputError, match=r"Misheard 2\.0 is not installed at"), Workers(cluster.address):
        pass


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"\.\[cluster\]"), Workers(f"tcp://{LOOPBACK}:1"):
        pass


@pytest.mark.parametrize("address", ["tcp://{host}:{port}", "pigeon://{host}:{port}", "{host}:port"])
def test_an_unreachable_scheduler_is_refused(monkeypatch, address):
    monkeypatch.setattr(cluster_module, "CONNECT_SECONDS", 0.3)
    with socket.socket() as unanswered:
        unanswered.bind((LOOPBACK, 0))
        address = address.format(host=LOOPBACK, port=unanswered.getsockname()[1])
        with pytest.raises(InputError, match="No Dask scheduler answers"), Workers(address):
            pass


def test_a_cluster_that_lacks_or_loses_its_workers_or_scheduler_stops_the_run(monkeypatch, caplog):
    monkeypatch.setattr(cluster_module, "FIRST_WORKER_SECONDS", 0.2)
    monkeypatch.setattr(cluster_module, "REPLACEMENT_SECONDS", 0.2)
    with LoopbackCluster() as cluster:
        with pytest.raises(InputError, match="has no workers"), Workers(cluster.address):
            pass
        cluster.add_workers(1)
        with Workers(cluster.address) as workers:
            with pytest.raises(InputError, match="has no workers"):
                list(workers.map(os._exit, [1]))
            monkeypatch.setattr(cluster_module, "REPLACEMENT_SECONDS", 60)
            cluster.scheduler.kill()
            with pytest.raises(InputError, match="went away"):
                list(workers.map(abs, [1]))
    assert "Traceback" not in caplog.text
