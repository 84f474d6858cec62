"""Runs the commands of examples/ci/release-gate.yml as a runner would, with a stand-in for `gh`."""

import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import yaml

from release_series import people, write_series

WORKFLOW = yaml.safe_load((Path(__file__).parents[3] / "examples/ci/release-gate.yml").read_text("utf-8"))


def test_a_better_model_passes_and_a_worse_one_fails_with_its_comment_and_report(tmp_path):
    (folder := tmp_path / "evaluation").mkdir()
    write_series(folder, people(), {"production": 0.3, "candidate": 0.1}, watch=["accent=north"])
    (gh := tmp_path / "gh").write_text('#!/bin/sh\ncp "$5" "comment-$3.md"\n')
    gh.chmod(0o755)
    path = os.pathsep.join([str(tmp_path), str(Path(sys.executable).parent), os.environ["PATH"]])
    runner = (
        os.environ
        | WORKFLOW["env"]
        | {"PATH": path, "GITHUB_STEP_SUMMARY": "summary.md", "PULL_REQUEST": "7"}
    )
    *steps, upload = WORKFLOW["jobs"]["gate"]["steps"]
    scripts = {step.get("name"): step.get("run") for step in steps}

    def status(name, **settings):
        return subprocess.run(["bash", "-ec", scripts[name]], cwd=tmp_path, env=runner | settings).returncode

    assert status("Build the warehouse") == 0
    for settings, code, verdict in (({}, 0, "PASS"), ({"OLD": "candidate", "NEW": "production"}, 1, "FAIL")):
        assert status("Gate", **settings) == code
        assert status("Comment") == 0
        assert (tmp_path / "comment-7.md").read_text().startswith(f"**{verdict}")
        assert bool(ElementTree.parse(tmp_path / upload["with"]["path"]).findall(".//failure")) == bool(code)
