"""The dbt process: loads the project, waits to be told a folder, builds there, and reports as JSON lines."""

import gc
import json
import os
import pickle
import platform
import queue
import shutil
import sys
import threading
from importlib import import_module
from typing import IO, Any

from misheard.build import shortcuts
from misheard.build.template import Template, TemplateFile
from misheard.project import PROJECT

# The full suite is `dbt test`. These few hold the sums together, and cost little.
_TEST_TAG = "every_build"
_ANALYSES = ("plugin", "statistics.regression.tables", "history.tables", "words.tables")


class _Worker:
    def __init__(self, target: str, log_level: str) -> None:
        self._target = target
        self._flags = [
            *("--project-dir", str(PROJECT), "--profiles-dir", str(PROJECT / "profiles")),
            *("--target-path", target, "--log-path", target, "--no-write-json"),
            *("--log-level", log_level, "--log-level-file", "none"),
            *("--no-send-anonymous-usage-stats", "--vars", "{is_side_copy: true}"),
        ]
        self._reports: IO[str] = os.fdopen(os.dup(1), "w", buffering=1)
        os.dup2(2, 1)  # dbt's log, when asked for, goes to standard error
        self._folders: queue.Queue[str] = queue.Queue()
        threading.Thread(target=self._listen, daemon=True).start()

    def report(self, **event: object) -> None:
        self._reports.write(json.dumps(event) + "\n")

    def work(self) -> list[str]:
        """Returns the errors."""
        kept = TemplateFile()
        template = kept.load()
        shortcuts.for_any_build()
        if template:
            shortcuts.for_a_parsed_project()
        from dbt.cli.main import dbtRunner
        from dbt.contracts.graph.manifest import Manifest

        from misheard.build import fixed_views

        if not template:
            parsed = dbtRunner().invoke(["parse", *self._flags])
            if parsed.exception:
                return [str(parsed.exception)]
            template = Template(pickle.dumps(_needed_parts(parsed.result)), {}, [], b"")
        manifest = Manifest(**pickle.loads(template.manifest))
        shortcuts.keep_compiled_jinja(template.jinja)
        fixed_views.leave_out(manifest, template.views)
        _load_analyses(manifest)

        def follow(event: Any) -> None:
            if event.info.name == "ConcurrencyLine":  # dbt's last step before it opens the warehouse
                os.chdir(self._folders.get())
                self.report(total=event.data.node_count)
                if template.views:
                    fixed_views.copy_to_warehouse(template.database)
            elif event.info.name == "NodeFinished":
                self.report(finished=1)

        outcome = self._build(manifest, [follow, recorder := fixed_views.ViewRecorder()])
        if outcome.exception:
            return [str(outcome.exception)]
        errors = [f"{r.node.name}: {r.message}" for r in outcome.result if r.status in ("error", "fail")]
        if not (errors or template.views or manifest.env_vars):  # a user's model may read the environment
            views = recorder.fixed(outcome.result)
            if database := fixed_views.as_database(views):
                kept.save(template._replace(views=[view.unique_id for view in views], database=database))
        return errors

    def _build(self, manifest: Any, callbacks: list[Any]) -> Any:
        from dbt.adapters.duckdb.connections import DuckDBConnectionManager
        from dbt.cli.main import dbtRunner

        from misheard.build.fixed_views import TAG

        selection = ["--select", "resource_type:model", f"tag:{_TEST_TAG}", "--indirect-selection", "empty"]
        selection += ["--exclude", f"tag:{TAG}", "config.materialized:ephemeral"]
        # Misheard's materializations need no list of what the warehouse holds. dbt's, in a user's model, do.
        kinds = {node.config.materialized for node in manifest.nodes.values()} - {"test", "ephemeral"}
        are_own = all(kind.startswith("replaced_") for kind in kinds)
        listing = "--no-populate-cache" if are_own else "--populate-cache"
        outcome = dbtRunner(manifest, callbacks).invoke(["build", *self._flags, *selection, listing])
        DuckDBConnectionManager.close_all_connections()
        return outcome

    def _listen(self) -> None:
        """Standard input closes when the parent dies, however it dies."""
        for line in sys.stdin:
            self._folders.put(json.loads(line))
        shutil.rmtree(self._target, ignore_errors=True)
        os._exit(1)


def main() -> None:
    worker = _Worker(*sys.argv[1:])
    gc.disable()  # loading dbt makes millions of objects that all stay
    try:
        errors = worker.work()
    except Exception as error:  # such as a dbt that does not import on this Python
        errors = [f"dbt failed on Python {platform.python_version()}: {type(error).__name__}: {error}"]
    worker.report(errors=errors)


def _load_analyses(manifest: Any) -> None:
    """Before the warehouse is ready, rather than in the first models that need them."""
    if all(node.fqn[1] == "intermediate" for node in manifest.nodes.values() if node.language == "python"):
        shortcuts.hide_pandas()
    for module in _ANALYSES:
        import_module(f"misheard_analysis.{module}")
    gc.freeze()
    gc.set_threshold(50_000)
    gc.enable()
    sys.setswitchinterval(0.001)  # after each NumPy call, a model waits this long for dbt's other thread


def _needed_parts(manifest: Any) -> dict[str, Any]:
    """Without the files, docs and other tests, which a build would load and put in its graph for nothing."""
    nodes = {
        name: node
        for name, node in manifest.nodes.items()
        if node.resource_type != "test" or _TEST_TAG in node.tags
    }
    parts = ("sources", "macros", "metadata", "flat_graph", "env_vars")
    return {"nodes": nodes} | {part: getattr(manifest, part) for part in parts}


if __name__ == "__main__":
    main()
