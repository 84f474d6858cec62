"""Charts of what each item contributes."""

from misheard.report.charts.specs.rows import NUMBERED, Rows
from misheard.report.charts.specs.style import (
    BY_DIRECTION,
    HALF,
    INK,
    LINE_HEIGHT,
    MUTED,
    NARROW,
    SERIES,
    ZERO,
    Spec,
    calculated,
    change_axis,
    change_text,
    direction,
    lines_needed,
    worse_and_better,
    wrapped,
)

TOP_ITEMS = 15


def waterfall(narrow: bool, *first: Spec) -> Spec:
    """Rows: label, amount, role. A `baseline`, each `item` starting where the last ended, the `total`."""
    rows = Rows(NARROW, 140, 60, least_height=32) if narrow else Rows(HALF, 195, 62, least_height=32)
    transform = [
        *first,
        NUMBERED,
        {"window": [{"op": "sum", "field": "amount", "as": "reached"}]},
        *calculated(
            start="datum.role == 'item' ? datum.reached - datum.amount : 0",
            end="datum.start + datum.amount",
            direction=f"datum.role != 'item' ? 'same' : {direction('datum.amount')}",
            figure=change_text("datum.amount"),
            spoken="datum.label + ': ' + datum.figure",
        ),
    ]
    colour = {"condition": {"test": "datum.role == 'total'", "value": INK}, **BY_DIRECTION}
    bars = rows.mark(
        {"type": "bar", "size": 16, "cornerRadius": 1},
        x=change_axis("start", rows.width),
        x2={"field": "end"},
        color=colour,
        description={"field": "spoken"},
    )
    return rows.chart(transform, [bars, rows.zero_line(), *worse_and_better()])


def side_by_side(narrow: bool) -> Spec:
    """Two waterfalls on one scale. Rows also have `panel`, 0 or 1. Parameter: titles."""
    panels = []
    for panel in (0, 1):
        text = wrapped(f"titles[{panel}]", 46 if narrow else 60, 6)
        title = {"text": {"signal": text}, "anchor": "start", "fontSize": 13, "fontWeight": 600, "color": INK}
        title |= {"limit": NARROW if narrow else HALF, "offset": 10}
        panels.append({**waterfall(narrow, {"filter": f"datum.panel == {panel}"}), "title": title})
    return {"vconcat" if narrow else "hconcat": panels, "spacing": 36, "resolve": {"scale": {"x": "shared"}}}


def global_bars(narrow: bool) -> Spec:
    """Rows: series, item (a number), label, shapley. The items that matter most in any series are drawn."""
    left = 150 if narrow else 195
    width = (NARROW if narrow else HALF) - left - 10
    x = change_axis("shapley", width)
    if narrow:  # centred, the title would stick out on the right and shrink the whole chart
        x["axis"]["titleAnchor"] = "end"
    y = {"field": "place", "type": "ordinal", "axis": None, "scale": {"paddingInner": 0.3}}
    in_order = {"field": "series", "type": "nominal", "sort": {"field": "row", "op": "min"}}
    legend = {
        "orient": "none",
        "legendX": -left,
        "legendY": {"expr": "height + 50"},
        "direction": "vertical",
        "labelLimit": 0,
        "labelExpr": wrapped("datum.label", (width + left - 30) // 7, 4),
    }
    label = {"type": "text", "align": "left", "x": -left, "fontSize": 12.5}
    label["dy"] = {"expr": f"(1 - length(datum.lines)) * {LINE_HEIGHT / 2}"}
    characters = (left - 8) // 7
    lines = lines_needed(characters)
    return {
        "width": width,
        "height": {"step": {"signal": f"max(30, {lines} * {LINE_HEIGHT} + 4)"}, "for": "position"},
        "transform": [
            NUMBERED,
            *calculated(
                size="abs(datum.shapley)",
                spoken="datum.series + ', ' + datum.label + ': ' + " + change_text("datum.shapley", "'.2~r'"),
            ),
            {"joinaggregate": [{"op": "max", "field": "size", "as": "largest"}], "groupby": ["item"]},
            {
                "window": [{"op": "dense_rank", "as": "place"}],
                "sort": [{"field": "largest", "order": "descending"}, {"field": "item"}],
            },
            {"filter": f"datum.place <= {TOP_ITEMS}"},
        ],
        "layer": [
            {
                "mark": "bar",
                "encoding": {
                    "y": y,
                    "yOffset": in_order,
                    "x": {**x, "stack": None},
                    "color": {**in_order, "scale": {"range": SERIES}, "legend": legend},
                    "description": {"field": "spoken"},
                },
            },
            {
                "transform": [
                    {"aggregate": [], "groupby": ["place", "label"]},
                    *calculated(lines=wrapped("datum.label", characters, lines)),
                ],
                "mark": label,
                "encoding": {"y": y, "text": {"field": "lines"}},
            },
            {
                "mark": {"type": "rule", "color": MUTED},
                "encoding": {"x": ZERO},
            },
            *worse_and_better(),
        ],
        "resolve": {"scale": {"color": "independent"}},
    }
