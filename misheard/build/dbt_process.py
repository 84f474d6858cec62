"""Runs dbt in a process of its own, which `dbt_worker` is the other end of.

It starts at once, so dbt loads and sets itself up while the files are read. Ending the process frees the
write lock that dbt keeps, and leaves a notebook's logging and working folder alone.
"""

import errno
import json
import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Self, cast

from misheard_ingest.errors import BuildError, InputError
from misheard_ingest.runtime.progress import progress
from misheard_ingest.runtime.start_up import BLAS_WITHOUT_SPINNING

# A model raises a message that starts with this when the study, not the project, is at fault.
REFUSAL = "Misheard: "


class DbtProcess:
    def __init__(self, verbose: bool) -> None:
        # Settings meant for the user's other dbt projects must not redirect this one.
        environment = {key: value for key, value in os.environ.items() if not key.startswith("DBT_")}
        environment.pop("MISHEARD_DB", None)
        environment["PYTHON_DOTENV_DISABLED"] = "1"  # or dbt would take such settings from a .env file
        environment["PYTHONWARNINGS"] = "ignore"  # or stopping dbt early prints one about its semaphores
        environment.setdefault(*BLAS_WITHOUT_SPINNING)
        self._verbose = verbose
        self._target = TemporaryDirectory(prefix="misheard-", ignore_cleanup_errors=True)
        log_level = "info" if verbose else "none"
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "misheard.build.dbt_worker", self._target.name, log_level],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            encoding="utf-8",
            start_new_session=True,  # Ctrl-C reaches us alone, and we stop it
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def stop(self) -> None:
        self._process.kill()
        with suppress(OSError, ValueError):
            self._process.communicate()
        self._target.cleanup()

    def build(self, folder: Path) -> None:
        """Build every model, and run the build's own checks, on the warehouse in `folder`."""
        try:
            errors = self._follow(folder)
        finally:
            self.stop()
        for error in errors:
            if REFUSAL in error:
                raise InputError(error.partition(REFUSAL)[2].splitlines()[0])
            for code in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                if os.strerror(code) in error:
                    raise OSError(code, os.strerror(code))
        if errors:
            raise BuildError("\n".join(errors))

    def _follow(self, folder: Path) -> list[str]:
        requests, events = cast(IO[str], self._process.stdin), cast(IO[str], self._process.stdout)
        with suppress(BrokenPipeError):
            print(json.dumps(str(folder)), file=requests, flush=True)
        with progress("Starting dbt", hidden=self._verbose):
            event = json.loads(events.readline() or "{}")
        with progress("Building the warehouse", event.get("total"), hidden=self._verbose) as advance:
            while event and "errors" not in event:
                event = json.loads(events.readline() or "{}")
                advance(1)
        return list(event["errors"]) if event else [_cause_of_death(self._process.wait())]


def _cause_of_death(status: int) -> str:
    if status >= 0:
        return f"dbt's process ended early, with status {status}. Anything it said is above."
    ended = f"dbt's process was ended by a signal: {signal.strsignal(-status)}."
    return f"{ended} The machine may have run out of memory." if -status == signal.SIGKILL else ended
