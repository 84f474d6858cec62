"""Each kind of chart as a Vega-Lite specification without data, in a wide and a narrow layout."""

from collections.abc import Callable

from misheard.report.charts.specs import estimator, shapley, subgroups
from misheard.report.charts.specs.style import CONFIG, Spec

KINDS: dict[str, Callable[[bool], Spec]] = {
    "findings": subgroups.findings,
    "scores": subgroups.scores,
    "dumbbell": subgroups.dumbbell,
    "distribution": subgroups.distribution,
    "shapley": shapley.waterfall,
    "side_by_side": shapley.side_by_side,
    "global_shapley": shapley.global_bars,
    "estimates": estimator.estimates,
    "confusions": estimator.confusions,
    "tsne": estimator.tsne,
}


def spec(kind: str) -> Spec:
    """In the wide layout."""
    schema = "https://vega.github.io/schema/vega-lite/v6.json"
    return {"$schema": schema, "config": CONFIG, **KINDS[kind](False)}
