"""Runs every benchmark that needs no speech model: `python -m benchmarks`."""

import subprocess
import sys

failed = []
for name in (
    "main_job",
    "rerun",
    "shapes",
    "words",
    "commands",
    "queries",
    "report",
    "reading",
    "scoring",
    "recordings",
    "acoustics",
):
    print(f"\n## {name}\n", flush=True)
    if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"]).returncode:
        failed.append(name)
sys.exit(f"Failed, or missed a target: {', '.join(failed)}" if failed else 0)
