"""The dbt process: loads the project, waits to be told a folder, builds there, and reports as JSON lines."""

import gc
import json
import os
import pickle
import platform
import queue
import sys
import threading
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from misheard.build.template import Template, TemplateFile
from misheard.project import PROJECT

# The full suite is `dbt test`. These few hold the sums together, and cost little.
_TEST_TAG = "every_build"
_ANALYSES = ("plugin", "statistics.regression.tables", "history.tables", "words.causes", "words.suspects")
_FLAGS = [
    *("--project-dir", str(PROJECT), "--profiles-dir", str(PROJECT / "profiles"), "--no-write-json"),
    *("--log-level", "info" if "--verbose" in sys.argv else "none", "--log-level-file", "none"),
    *("--no-send-anonymous-usage-stats", "--no-populate-cache", "--vars", "{is_side_copy: true}"),
]


class _WithoutPandas:
    """DuckDB and Arrow load pandas wherever it can be found, which takes a tenth of a small study's time."""

    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError("Misheard's own Python models are built without pandas.", name=name)


def main() -> None:
    reports = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)  # dbt's log, when asked for, goes to standard error
    folders: queue.Queue[str] = queue.Queue()
    threading.Thread(target=_listen, args=(folders,), daemon=True).start()
    gc.disable()  # loading dbt makes millions of objects that all stay
    try:
        errors = _work(folders, reports)
    except Exception as error:  # such as a dbt that does not import on this Python
        errors = [f"dbt failed on Python {platform.python_version()}: {type(error).__name__}: {error}"]
    print(json.dumps({"errors": errors}), file=reports)


def _listen(folders: queue.Queue[str]) -> None:
    """Standard input closes when the parent dies, however it dies."""
    for line in sys.stdin:
        folders.put(json.loads(line))
    os._exit(1)


def _work(folders: queue.Queue[str], reports: IO[str]) -> list[str]:
    from mashumaro.config import BaseConfig

    BaseConfig.lazy_compilation = True  # or loading dbt writes code for classes that it never serialises
    from dbt.cli.main import dbtRunner
    from dbt.contracts.graph.manifest import Manifest

    from misheard.build.fixed_views import ViewMaker, ViewRecorder

    kept = TemplateFile()
    if not (template := kept.load()):
        with TemporaryDirectory(prefix="misheard-") as target:
            parsed = dbtRunner().invoke(["parse", *_FLAGS, "--target-path", target, "--log-path", target])
        if parsed.exception:
            return [str(parsed.exception)]
        template = Template(pickle.dumps(_needed_parts(parsed.result)), {})
    manifest = Manifest(**pickle.loads(template.manifest))
    if all(node.fqn[1] == "intermediate" for node in manifest.nodes.values() if node.language == "python"):
        sys.meta_path.insert(0, _WithoutPandas())
    for module in _ANALYSES:
        import_module(f"misheard_analysis.{module}")
    gc.freeze()
    gc.set_threshold(50_000)
    gc.enable()
    sys.setswitchinterval(0.001)  # after each NumPy call, a model waits this long for dbt's other thread
    os.chdir(folders.get())
    print(json.dumps({"total": len(manifest.nodes) - len(template.views)}), file=reports)

    def report(event: Any) -> None:
        if event.info.name == "NodeFinished":
            reports.write('{"finished": 1}\n')

    maker, recorder = ViewMaker(manifest, template.views), ViewRecorder()
    outcome = _build(manifest, [maker, recorder, report])
    if outcome.exception:
        return [str(outcome.exception)]
    failures = [f"{r.node.name}: {r.message}" for r in outcome.result if r.status in ("error", "fail")]
    if errors := maker.errors + failures or [f"{view} was not made" for view in maker.unmade()]:
        return errors
    if not template.views and not manifest.env_vars:  # a user's model may read the environment
        kept.save(template._replace(views=recorder.views(outcome.result)))
    return []


def _needed_parts(manifest: Any) -> dict[str, Any]:
    """Without the files, docs and other tests, which a build would load and put in its graph for nothing."""
    nodes = {
        name: node
        for name, node in manifest.nodes.items()
        if node.resource_type != "test" or _TEST_TAG in node.tags
    }
    parts = ("sources", "macros", "metadata", "flat_graph", "env_vars")
    return {"nodes": nodes} | {part: getattr(manifest, part) for part in parts}


def _build(manifest: Any, callbacks: list[Any]) -> Any:
    from dbt.adapters.duckdb.connections import DuckDBConnectionManager
    from dbt.cli.main import dbtRunner

    from misheard.build.fixed_views import TAG

    folders = ["--target-path", str(Path.cwd()), "--log-path", str(Path.cwd())]
    selection = ["--select", "resource_type:model", f"tag:{_TEST_TAG}"]
    selection += ["--exclude", f"tag:{TAG}", "config.materialized:ephemeral"]
    outcome = dbtRunner(manifest, callbacks).invoke(
        ["build", *_FLAGS, *folders, *selection, "--indirect-selection", "empty"]
    )
    DuckDBConnectionManager.close_all_connections()
    return outcome


if __name__ == "__main__":
    main()
