"""The wheel, with its core dependencies alone, runs the demo from another folder."""

import subprocess
import sys

from environments import environment
from factories import query
from misheard.project import PROJECT


def test_the_wheel_runs_the_demo_without_torch(tmp_path):
    # Through a source distribution, so that both are complete.
    subprocess.run(
        [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, PROJECT], check=True
    )
    programs = environment(tmp_path / "environment", *tmp_path.glob("*.whl"))
    assert not list(programs.parent.glob("lib/*/site-packages/torch"))
    (folder := tmp_path / "elsewhere").mkdir()

    demo = subprocess.run([programs / "misheard", "demo"], cwd=folder, capture_output=True, encoding="utf-8")

    assert demo.returncode == 0, demo.stderr
    assert "synthetic speech" in demo.stdout and "misheard-demo.html" in demo.stdout
    assert "audio clips" in demo.stdout and (folder / "misheard-demo.html").exists()
    assert len(query(folder / "misheard.duckdb", "from findings where is_significant"))
    assert not [
        path for name in ("target", "logs") for path in programs.parent.glob(f"**/dbt_project/{name}")
    ]
