"""A real Dask scheduler and workers, each its own process, that touch no address but 127.0.0.1."""

import asyncio
import os
import subprocess
import sys
from pathlib import Path

LOOPBACK = "127.0.0.1"


class LoopbackCluster:
    def __init__(self):
        self.workers = []
        self.scheduler = self._start("scheduler")
        self.address = self.scheduler.stdout.readline().strip()

    def add_workers(self, count):
        started = [self._start("worker", self.address) for _ in range(count)]
        self.workers += started
        for worker in started:
            worker.address = worker.stdout.readline().strip()
            assert worker.address.startswith(f"tcp://{LOOPBACK}:")
        return started

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        processes = [*self.workers, self.scheduler]
        for process in processes:
            process.kill()
        assert not [process for process in processes if "left loopback" in process.communicate()[0]]

    @staticmethod
    def _start(*arguments):
        # Not in the tests' folder, as a real worker would not be.
        return subprocess.Popen(
            [sys.executable, __file__, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            cwd=Path(sys.prefix),
            env=os.environ | {"OMP_NUM_THREADS": "1", "DASK_LOGGING__DISTRIBUTED": "critical"},
        )


def stay_on_loopback(event, arguments):
    """An audit hook that stops a socket call before it is made."""
    if event in ("socket.bind", "socket.connect", "socket.sendto"):
        host = arguments[1][0] if isinstance(arguments[1], tuple) else LOOPBACK
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    else:
        return
    if host != LOOPBACK:
        print(f"left loopback: {event} {host}", flush=True)
        raise RuntimeError(f"{event} to {host}")


async def serve(role, scheduler=None):
    from distributed import Scheduler, Worker

    # Dask serves health checks over HTTP even with no dashboard, by default on every interface.
    local = {"host": LOOPBACK, "port": 0, "dashboard": False, "dashboard_address": f"{LOOPBACK}:0"}
    node = Scheduler(**local) if role == "scheduler" else Worker(scheduler, nthreads=1, **local)
    async with node:
        print(node.address, flush=True)
        await asyncio.to_thread(sys.stdin.read)  # ends if the tests are killed
        os._exit(0)


if __name__ == "__main__":
    sys.addaudithook(stay_on_loopback)
    asyncio.run(serve(*sys.argv[1:]))
