"""Runs the first release's own code, from the repository's history."""

import io
import os
import subprocess
import sys
import tarfile

from conftest import require
from misheard.project import PROJECT

COMMIT = "38d3afb"


def run_first_release(folder, program, *arguments):
    archive = subprocess.run(["git", "archive", COMMIT], cwd=PROJECT, capture_output=True)
    require(archive.returncode == 0, "the repository's history is absent: clone it whole")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    paths = os.pathsep.join(str(folder / each) for each in ("", "ingest", "analysis", "tests/python"))
    environment = os.environ | {"PYTHONPATH": paths}
    subprocess.run(
        [sys.executable, "-c", program, *map(str, arguments)], cwd=folder, env=environment, check=True
    )
