"""Each kind of chart as a Vega-Lite specification without data, laid out for each size of screen."""

from collections.abc import Callable

from misheard.report.charts.specs import estimator, history, shapley, subgroups
from misheard.report.charts.specs.style import CONFIG, MEDIUM, Spec

KINDS: dict[str, Callable[[bool], Spec]] = {
    "findings": subgroups.findings,
    "scores": subgroups.scores,
    "dumbbell": subgroups.dumbbell,
    "distribution": subgroups.distribution,
    "history": history.history,
    "shapley": shapley.waterfall,
    "side_by_side": shapley.side_by_side,
    "global_shapley": shapley.global_bars,
    "estimates": estimator.estimates,
    "confusions": estimator.confusions,
    "tsne": estimator.tsne,
}


def layouts(kind: str) -> dict[str, Spec]:
    """A tablet has its own only where the wide one spans the whole page."""
    found = {"wide": KINDS[kind](False), "phone": KINDS[kind](True)}
    tablet = {
        "findings": lambda: subgroups.findings(False, MEDIUM),
        "history": lambda: history.history(False, MEDIUM),
        "side_by_side": lambda: found["phone"],
    }
    return found | {"tablet": tablet[kind]()} if kind in tablet else found


def spec(kind: str) -> Spec:
    """In the wide layout."""
    schema = "https://vega.github.io/schema/vega-lite/v6.json"
    return {"$schema": schema, "config": CONFIG, **KINDS[kind](False)}
