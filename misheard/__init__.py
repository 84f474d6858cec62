"""Whom a speech model fails, how sure you can be, why, and whether the next model fixes it.

`run` builds a warehouse from a study, and `Warehouse` reads one.
"""

from typing import TYPE_CHECKING

from misheard_ingest.errors import BuildError, InputError

__all__ = ["BuildError", "Check", "Comparison", "Explanation", "History", "InputError", "Warehouse", "run"]

if TYPE_CHECKING:
    from misheard.api import Check, Comparison, Explanation, History, Warehouse, run
else:
    # Every command starts here, so pandas and DuckDB load only when the API is used.
    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'misheard' has no attribute {name!r}")
        from misheard import api

        return getattr(api, name)

    def __dir__():
        return sorted({*globals(), *__all__})
