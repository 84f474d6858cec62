"""The report's charts, one function each.

Each takes names as a person would type them. A `model` may be left out where the study has only one, and a
`metric` means the study's first. With `old`, a chart shows the change from that model to `model`.
"""

from misheard.report.charts.chart import Chart
from misheard.report.charts.estimator import confusions, estimates, tsne
from misheard.report.charts.groups import (
    distribution,
    findings,
    global_shapley,
    performance,
    shapley,
    side_by_side,
    speakers,
    split,
)

__all__ = [
    "Chart",
    "confusions",
    "distribution",
    "estimates",
    "findings",
    "global_shapley",
    "performance",
    "shapley",
    "side_by_side",
    "speakers",
    "split",
    "tsne",
]
