"""Runs plain dbt, as a user would, and reads what it leaves."""

import json
import os
import subprocess
import sys
from pathlib import Path


def dbt(project, db, *arguments, status=0):
    environment = {key: value for key, value in os.environ.items() if not key.startswith("DBT_")}
    environment |= {"MISHEARD_DB": str(db), "DO_NOT_TRACK": "1"}
    command = [Path(sys.executable).with_name("dbt"), *arguments]
    done = subprocess.run(command, cwd=project, env=environment, capture_output=True, encoding="utf-8")
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def artifact(project, name):
    return json.loads((project / "target" / f"{name}.json").read_text("utf-8"))


def statuses(project):
    results = artifact(project, "run_results")["results"]
    return {r["unique_id"].split(".")[2]: r["status"] for r in results if "operation." not in r["unique_id"]}
