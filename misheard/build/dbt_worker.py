"""The dbt process: parses the project, waits to be told a folder, builds there, and reports as JSON lines."""

import gc
import hashlib
import json
import os
import platform
import queue
import shutil
import sys
import threading
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from misheard.project import PROJECT
from misheard_ingest.runtime.cache import default_folder

# The full suite is `dbt test`. These few hold the sums together, and cost little.
_SELECTION = ["--select", "resource_type:model", "tag:every_build", "--exclude", "misheard.staging"]
# What is in the way has been cleared or refused already, and a hook creates the staging views all at once.
_VARS = ["--vars", "{is_side_copy: true}"]
_PARSE_FILE = "partial_parse.msgpack"


def main() -> None:
    reports = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)  # dbt's log, when asked for, goes to standard error
    folders: queue.Queue[str] = queue.Queue()
    threading.Thread(target=_listen, args=(folders,), daemon=True).start()
    gc.disable()  # loading dbt makes millions of objects that all stay
    log_level = "info" if "--verbose" in sys.argv else "none"
    flags = ["--project-dir", str(PROJECT), "--profiles-dir", str(PROJECT / "profiles"), "--no-write-json"]
    flags += ["--log-level", log_level, "--log-level-file", "none", "--no-send-anonymous-usage-stats", *_VARS]
    try:
        parsed = _parse(flags)
        errors = (
            [str(parsed.exception)] if parsed.exception else _build(parsed.result, flags, folders, reports)
        )
    except Exception as error:  # such as a dbt that does not import on this Python
        errors = [f"dbt failed on Python {platform.python_version()}: {type(error).__name__}: {error}"]
    print(json.dumps({"errors": errors}), file=reports)


def _listen(folders: "queue.Queue[str]") -> None:
    """Standard input closes when the parent dies, however it dies."""
    for line in sys.stdin:
        folders.put(json.loads(line))
    os._exit(1)


def _parse(flags: list[str]) -> Any:
    """dbt's saved parse is shared between runs as a whole file, so that runs at once cannot tear it."""
    from dbt.cli.main import dbtRunner

    saved = default_folder() / f"dbt-parse-{hashlib.sha256(bytes(PROJECT)).hexdigest()[:16]}.msgpack"
    with TemporaryDirectory(prefix="misheard-") as target:
        own = Path(target, _PARSE_FILE)
        with suppress(OSError):
            shutil.copy2(saved, own)
        parsed = dbtRunner().invoke(["parse", *flags, "--target-path", target, "--log-path", target])
        with suppress(OSError):  # a read-only cache only costs time
            if not saved.exists() or own.stat().st_mtime_ns != saved.stat().st_mtime_ns:
                saved.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                shutil.copy2(own, side := saved.with_suffix(f".{os.getpid()}"))
                side.replace(saved)
    return parsed


def _build(manifest: Any, flags: list[str], folders: "queue.Queue[str]", reports: IO[str]) -> list[str]:
    from dbt.adapters.duckdb.connections import DuckDBConnectionManager
    from dbt.cli.main import dbtRunner

    for module in ("pandas", "misheard_analysis.plugin", "misheard_analysis.statistics.tables"):
        import_module(module)  # while ingest is still reading
    gc.freeze()
    gc.enable()
    folder = folders.get()
    os.chdir(folder)
    total = sum(
        (node.resource_type == "model" and node.fqn[1] != "staging") or "every_build" in node.tags
        for node in manifest.nodes.values()
    )
    print(json.dumps({"total": total}), file=reports)

    def report(event: Any) -> None:
        if event.info.name == "NodeFinished":
            reports.write('{"finished": 1}\n')

    arguments = [
        "build",
        *flags,
        "--target-path",
        folder,
        "--log-path",
        folder,
        "--indirect-selection",
        "empty",
    ]
    arguments += ["--exclude-resource-type", "unit_test", *_SELECTION]
    outcome: Any = dbtRunner(manifest, [report]).invoke(arguments)
    DuckDBConnectionManager.close_all_connections()
    if outcome.exception:
        return [str(outcome.exception)]
    return [f"{r.node.name}: {r.message}" for r in outcome.result if r.status in ("error", "fail")]


if __name__ == "__main__":
    main()
