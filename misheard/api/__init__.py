"""The Python API. docs/python.md is its manual."""

from misheard.api.results import Check, Comparison, Explanation, History
from misheard.api.running import run
from misheard.api.warehouse import Warehouse

__all__ = ["Check", "Comparison", "Explanation", "History", "Warehouse", "run"]
