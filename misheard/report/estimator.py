"""The estimator's part of the report: how close it comes, and what its layers know."""

from collections.abc import Callable

from misheard.queries.marts import Marts, Row
from misheard.report import estimator_charts, limits
from misheard.report.chart import Chart
from misheard.report.packing import size_of

_CHARTS_OF_A_KIND = 36
_HELD_OUT = "split != 'train' and model in $1"


def tables(marts: Marts, models: list[str]) -> Row:
    """Rows of `estimator_performance` with their task heads' accuracy, and the probes' accuracy by layer."""
    performance = marts.rows(
        f"""
        from estimator_performance where {_HELD_OUT}
        order by split desc, family != 'default', model, family, n_tasks, estimator
        """,
        models,
    )
    accuracy = marts.rows(f"from estimator_accuracy where {_HELD_OUT} order by all", models)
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
    kinds: list[tuple[Callable[..., Chart], str]] = [
        (estimator_charts.estimates, f"estimator, split, model from estimator_performance where {_HELD_OUT}"),
        (
            estimator_charts.confusions,
            f"layer, estimator, split, task, model from estimator_confusions where {_HELD_OUT}",
        ),
        (estimator_charts.tsne, "estimator, task, model from estimator_tsne where model in $1"),
    ]
    found: dict[str, list[Row]] = {}
    room = 0
    for draw, names in kinds:
        choices = [
            row
            for row in marts.rows(f"select distinct {names}", models)
            if row.get("task") not in hidden_tasks
        ]
        room += limits.ESTIMATOR_BYTES // len(kinds)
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
