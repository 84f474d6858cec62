"""Work that dbt and its libraries do at every start, and that Misheard's own dbt process can do without.

These reach into dbt, whose version is pinned. Plain `dbt build` takes none, and gives the same warehouse.
"""

import marshal
import sys
from functools import cache
from importlib import import_module
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

from misheard_ingest.runtime.start_up import WithoutPandas

# They load sqlglot and most of MetricFlow, for the one name that dbt's parser takes from each.
_FOR_PARSING = {
    "dbt.parser.osi": "load_osi_into_manifest",
    "dbt.contracts.graph.semantic_manifest": "SemanticManifest",
}


def for_any_build() -> None:
    """Call it before anything imports dbt."""
    # Loading dbt would write code for classes that it never serialises.
    _replace("mashumaro.config:BaseConfig", "lazy_compilation", True)
    # Each query's result would work out the names of months and days again.
    _replace("parsedatetime", "Constants", cache(import_module("parsedatetime").Constants))


def for_a_parsed_project() -> None:
    """Call it before anything imports dbt. The project, as it stands, has passed dbt's checks."""
    packed = "_DataClassMessagePackMixin__mashumaro_builder_params"  # only the parser's own cache is packed
    _replace("mashumaro.mixins.msgpack:DataClassMessagePackMixin", packed, None)
    for module, name in _FOR_PARSING.items():
        sys.modules[module] = ModuleType(module)
        setattr(sys.modules[module], name, None)
    _replace("dbt_common.dataclass_schema:dbtClassMixin", "validate", staticmethod(lambda data: None))
    # It reads the source of every frame on the stack, for a line of the log.
    _replace("dbt_common.behavior_flags:BehaviorFlagRendered", "_default_source", staticmethod(lambda: "dbt"))
    # The compiled files would be deleted unread.
    _replace("dbt.contracts.graph.nodes:ParsedNode", "write_node", lambda *_: None)


def keep_compiled_jinja(kept: dict[tuple[str, str], bytes]) -> None:
    """Take each model's and macro's code from `kept`, or add it there."""
    environment = resolve_name("dbt_common.clients.jinja:MacroFuzzEnvironment")
    compile_anew = environment.compile

    def compile_once(self: Any, source: str) -> Any:
        if (key := (type(self).__name__, source)) not in kept:
            kept[key] = marshal.dumps(compile_anew(self, source))
        return marshal.loads(kept[key])

    environment.compile = compile_once
    resolve_name("dbt_common.clients.jinja:template_cache").clear()  # of what a parse has compiled


def hide_pandas() -> None:
    """DuckDB and Arrow load pandas wherever it can be found, which takes a tenth of a small study's time."""
    sys.meta_path.insert(0, WithoutPandas())


def _replace(owner: str, name: str, value: object) -> None:
    setattr(resolve_name(owner), name, value)
