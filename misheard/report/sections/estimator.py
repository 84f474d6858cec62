"""The estimator's part of the report: how close it comes, and what its layers know."""

from collections.abc import Callable

from misheard.queries.marts import Marts, Row
from misheard.queries.report import estimator as queries
from misheard.report import limits
from misheard.report.charts import estimator as estimator_charts
from misheard.report.charts.chart import Chart
from misheard.report.page.packing import size_of

_CHARTS_OF_A_KIND = 36
_KINDS: list[tuple[Callable[..., Chart], str, tuple[str, ...]]] = [
    (estimator_charts.estimates, "estimator_performance", ("estimator", "split", "model")),
    (estimator_charts.confusions, "estimator_confusions", ("layer", "estimator", "split", "task", "model")),
    (estimator_charts.tsne, "estimator_tsne", ("estimator", "task", "model")),
]


def tables(marts: Marts, models: list[str]) -> Row:
    """Rows of `estimator_performance` with their task heads' accuracy, and the probes' accuracy by layer."""
    performance = queries.held_out_performance(marts, models)
    accuracy = queries.held_out_accuracy(marts, models)
    heads = [row for row in accuracy if not row["is_probe"]]
    for row in performance:
        own = (
            head for head in heads if all(head[key] == row[key] for key in ("estimator", "model", "split"))
        )
        row["heads"] = ", ".join(f"{head['task']} {head['accuracy']:.1%}" for head in own)
    probes = [row for row in accuracy if row["is_probe"]]
    networks = dict.fromkeys((row["estimator"], row["model"]) for row in probes)
    return {
        "performance": performance[: limits.SUMMARY_ROWS],
        "n_performance": len(performance),
        "probes": [
            _by_layer([row for row in probes if (row["estimator"], row["model"]) == network])
            for network in networks
        ],
    }


def figures(marts: Marts, models: list[str], *, hidden_tasks: set[str]) -> dict[str, list[Row]]:
    """For each kind of chart, those that fit. Each kind may use the room that earlier ones left."""
    found: dict[str, list[Row]] = {}
    room = 0
    for draw, mart, columns in _KINDS:
        choices = [
            row
            for row in queries.choices(marts, mart, columns)
            if row["model"] in models and row.get("split") != "train" and row.get("task") not in hidden_tasks
        ]
        room += limits.ESTIMATOR_BYTES // len(_KINDS)
        for choice in sorted(choices, key=estimator_charts.preferred_first)[:_CHARTS_OF_A_KIND]:
            chart = draw(marts, **choice)
            figure = {"title": chart.title, "rows": chart.rows, "parameters": chart.parameters}
            if (size := size_of(figure)) > room:
                break
            room -= size
            found.setdefault(chart.kind, []).append(figure | {"n_choices": len(choices)})
    return found


def _by_layer(probes: list[Row]) -> Row:
    columns = sorted({(row["task"], row["split"]) for row in probes})
    cells = {(row["layer"], row["task"], row["split"]): row["accuracy"] for row in probes}
    chance = {(row["task"], row["split"]): row["chance"] for row in probes}
    sizes = {row["layer"]: row["layer_size"] for row in probes}
    return {
        "estimator": probes[0]["estimator"],
        "model": probes[0]["model"],
        "columns": columns,
        "layers": [
            {"layer": layer, "size": size, "accuracies": [cells.get((layer, *column)) for column in columns]}
            for layer, size in sizes.items()
        ],
        "chances": [chance[column] for column in columns],
    }
