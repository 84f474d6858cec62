import itertools
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from misheard_ingest import workers as workers_module
from misheard_ingest.errors import InputError
from misheard_ingest.workers import Workers

# No `__main__` guard, and a thread, on purpose.
ENDLESS_SCRIPT = """
import itertools, os, threading, time
import loky
from misheard_ingest import workers
loky.cpu_count = lambda: 2
workers._SECONDS_BEFORE_POOL = 0
threading.Thread(target=time.sleep, args=(600,), daemon=True).start()
print("started", flush=True)

def work(number):
    if number:
        os.write(1, b"working\\n")
        time.sleep(600)

try:
    with workers.Workers() as pool:
        list(pool.map(work, itertools.count(), "heavy"))
except KeyboardInterrupt:
    print("interrupted")
"""


@pytest.fixture
def eager_pool(monkeypatch):
    monkeypatch.setattr("loky.cpu_count", lambda: 2)
    monkeypatch.setattr(workers_module, "_SECONDS_BEFORE_POOL", 0)
    with Workers() as workers:
        yield workers


@pytest.mark.parametrize("load", ["light", "heavy", "model"])
def test_a_tiny_job_stays_in_this_process(load):
    with Workers() as workers:
        assert set(workers.map(lambda _: os.getpid(), range(20), load)) == {os.getpid()}


def test_heavy_work_moves_to_the_pool_in_order_and_draws_few_batches_ahead(eager_pool):
    endless = itertools.count()
    results = list(itertools.islice(eager_pool.map(lambda n: (n * n, os.getpid()), endless, "heavy"), 50))
    assert [square for square, _ in results] == [n * n for n in range(50)]
    assert os.getpid() not in {pid for _, pid in results[1:]}
    assert next(endless) < 60


def test_an_input_error_arrives_as_itself(eager_pool):
    def refuse(number):
        if number == 3:
            raise InputError("three is wrong")

    with pytest.raises(InputError, match=r"^three is wrong$"):
        list(eager_pool.map(refuse, range(9), "heavy"))


def test_a_killed_worker_is_explained(eager_pool):
    with pytest.raises(InputError, match="lack of memory"):
        list(eager_pool.map(lambda n: n and os.kill(os.getpid(), signal.SIGKILL), range(9), "heavy"))


@pytest.mark.parametrize("ending", ["ctrl-c", "kill"])
def test_no_worker_outlives_the_run(tmp_path, ending):
    script = tmp_path / "script.py"
    script.write_text(ENDLESS_SCRIPT)
    with subprocess.Popen(
        [sys.executable, script],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background shell ignores it
    ) as run:
        assert [run.stdout.readline() for _ in range(3)] == ["started\n", "working\n", "working\n"]
        children = psutil.Process(run.pid).children()
        if ending == "kill":
            run.kill()
        else:
            os.killpg(run.pid, signal.SIGINT)
        output = run.communicate(timeout=30)
    if ending == "ctrl-c":
        assert output == ("interrupted\n", "")
    deadline = time.monotonic() + 30
    while any(map(is_alive, children)) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert len(children) >= 2
    assert not any(map(is_alive, children))


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
