"""Runs a command, and measures its time and the memory of all its processes."""

import resource
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from statistics import median
from tempfile import TemporaryFile
from typing import NamedTuple

import psutil

MISHEARD = Path(sys.executable).with_name("misheard")


class Measured(NamedTuple):
    seconds: float
    gigabytes: float
    output: str
    is_finished: bool


def measure(*command: object, limit: float = 3600, status: int = 0) -> Measured:
    """A command that is still running after `limit` seconds is stopped."""
    with TemporaryFile("w+") as output:
        started, peak = time.perf_counter(), 0
        process = psutil.Popen([str(part) for part in command], stdout=output, stderr=subprocess.STDOUT)
        while process.poll() is None and time.perf_counter() - started < limit:
            with suppress(psutil.Error):
                peak = max(peak, sum(part.memory_info().rss for part in [process, *process.children(True)]))
                process.wait(0.05)
        seconds, is_finished = time.perf_counter() - started, process.poll() is not None
        if not is_finished:
            process.kill()
        output.seek(0)
        text = output.read()
    if is_finished and process.wait() != status:
        raise SystemExit(f"{command} exited with {process.returncode}:\n{text}")
    return Measured(seconds, peak / 1e9, text, is_finished)


def timed(work: Callable[[], object], repeats: int = 1) -> tuple[float, float]:
    """The median seconds on the clock, and of CPU over all threads and child processes."""

    def clocks() -> tuple[float, float]:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.perf_counter(), time.process_time() + children.ru_utime + children.ru_stime

    walls, cpus = [], []
    for _ in range(repeats):
        before = clocks()
        work()
        after = clocks()
        walls.append(after[0] - before[0])
        cpus.append(after[1] - before[1])
    return median(walls), median(cpus)


def misheard(*words: object) -> None:
    """Runs the command quietly. A release check may come to any verdict."""
    done = subprocess.run([MISHEARD, *map(str, words)], capture_output=True, text=True)
    if done.returncode and (words[0] != "check" or done.stderr):
        raise SystemExit(f"{words} exited with {done.returncode}:\n{done.stderr}")


def print_row(*cells: object, is_header: bool = False) -> None:
    print(
        "| " + " | ".join(map(str, cells)) + " |" + ("\n|" + "---|" * len(cells) if is_header else ""),
        flush=True,
    )
