"""Spares dbt the views and stored macros whose SQL is the same for every study.

dbt spends far longer on such a model than DuckDB does. So one build notes the SQL that dbt ran for each, and
later builds leave them out of dbt's selection and run that SQL. Both classes are callbacks for dbt's events.
"""

import threading
from pathlib import Path
from typing import Any

from dbt.adapters.factory import get_adapter_by_type

TAG = "fixed_view"
_MATERIALIZATIONS = ("replaced_view", "replaced_function")


class ViewRecorder:
    def __init__(self) -> None:
        self._study_dependent: set[str] = set()

    def __call__(self, event: Any) -> None:
        # A query while its Jinja is rendered is the only way that a study can reach a model's SQL.
        if event.info.name == "SQLQuery" and event.data.node_info.node_status == "compiling":
            self._study_dependent.add(event.data.node_info.unique_id)

    def views(self, results: Any) -> dict[str, str]:
        """Call it after a build that succeeded."""
        return {
            node.unique_id: f"create schema if not exists {node.schema};"
            + Path(node.build_path).read_text(encoding="utf-8")
            for node in (result.node for result in results)
            if node.config.materialized in _MATERIALIZATIONS
            and not (node.config.pre_hook or node.config.post_hook)
            and self._study_dependent.isdisjoint([node.unique_id, *(cte.id for cte in node.extra_ctes)])
        }


class ViewMaker:
    """Makes each view as soon as all that it reads is there, and so before dbt starts on what reads it."""

    def __init__(self, manifest: Any, views: dict[str, str]) -> None:
        self.errors: list[str] = []
        self._views = views
        self._waiting = {view: _inputs(manifest, view) for view in views}
        self._built: set[str] = set()
        self._lock = threading.Lock()
        for view in views:
            manifest.nodes[view].tags.append(TAG)
            manifest.nodes[view].columns = {}  # which dbt would serialise twice, to no use

    def __call__(self, event: Any) -> None:
        if event.info.name not in ("NodeStart", "NodeFinished"):
            return
        with self._lock:
            if event.data.node_info.node_status == "success":
                self._built.add(event.data.node_info.unique_id)
            statements = []
            while ready := [view for view, inputs in self._waiting.items() if inputs <= self._built]:
                for view in ready:
                    del self._waiting[view]
                    statements.append(self._views[view])
                self._built.update(ready)
            if statements:
                self._run("\n".join(["begin;", *statements, "commit;"]))

    def unmade(self) -> list[str]:
        return list(self._waiting)

    def _run(self, script: str) -> None:
        try:
            adapter: Any = get_adapter_by_type("duckdb")
            with adapter.connection_named(TAG):
                adapter.execute(script)
        except Exception as error:  # dbt would wait for ever for a thread whose callback raised
            self.errors.append(str(error))


def _inputs(manifest: Any, model: str) -> set[str]:
    """The models that it reads, itself or through ephemeral ones."""
    inputs: set[str] = set()
    for parent in manifest.nodes.keys() & set(manifest.nodes[model].depends_on.nodes):
        inputs |= _inputs(manifest, parent) if manifest.nodes[parent].is_ephemeral else {parent}
    return inputs
