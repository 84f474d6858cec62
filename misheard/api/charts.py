"""`Warehouse.charts`: the report's chart functions as methods, with their own types and help."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Concatenate, Protocol

from misheard.queries.marts import Marts
from misheard.report import charts
from misheard.report.charts.chart import Chart

_ARGUMENTS = {
    "model": "a model's name. It may be left out where the study has only one",
    "old": "another model, to show the change from it",
    "metric": "by default, the study's first",
    "subgroup": 'an id, or items such as "gender=male, noise=hiss"',
    "left": "the first subgroup",
    "right": "the second subgroup",
    "series": "models' names, or (old, new) pairs of them",
    "attribute": "the attribute to split by",
    "estimator": 'its name in the estimator\'s marts, such as "default" or "paper"',
    "split": '"train", "dev" or "test"',
    "task": "the column that was predicted, such as accent",
    "layer": "the layer that was probed",
}


class _HasPath(Protocol):
    path: Path


def _method[**P](draw: Callable[Concatenate[Marts, P], Chart]) -> Callable[Concatenate[Charts, P], Chart]:
    @wraps(draw)
    def method(self: Charts, /, *arguments: P.args, **options: P.kwargs) -> Chart:
        with Marts(self._warehouse.path) as marts:
            return draw(marts, *arguments, **options).with_ranges(marts.bins)

    names = [name for name in inspect.signature(draw).parameters if name in _ARGUMENTS]
    method.__doc__ = "\n".join([f"{inspect.getdoc(draw)}\n", *(f"`{n}`: {_ARGUMENTS[n]}." for n in names)])
    return method


class Charts:
    """A chart shows in a notebook, and `save` writes it. With `old`, it shows the change from that model."""

    def __init__(self, warehouse: _HasPath) -> None:
        self._warehouse = warehouse  # not just its path: a temporary one lasts only while it is held

    performance = _method(charts.performance)
    findings = _method(charts.findings)
    shapley = _method(charts.shapley)
    side_by_side = _method(charts.side_by_side)
    global_shapley = _method(charts.global_shapley)
    distribution = _method(charts.distribution)
    split = _method(charts.split)
    speakers = _method(charts.speakers)
    estimates = _method(charts.estimates)
    confusions = _method(charts.confusions)
    tsne = _method(charts.tsne)

    def __repr__(self) -> str:
        methods = {name: method for name, method in vars(Charts).items() if not name.startswith("_")}
        return "\n".join(f"{name}: {method.__doc__.splitlines()[0]}" for name, method in methods.items())
