"""A chart of the releases."""

from misheard.report.charts.specs.style import (
    CATEGORIES,
    INK,
    MEDIUM,
    NARROW,
    WIDE,
    Spec,
    calculated,
    value_axis,
    value_text,
    wrapped,
)

_LEGEND = 290


def history(narrow: bool, total: int = WIDE) -> Spec:
    """Rows: label, release, value, is_filled. The first label is the whole set's."""
    is_beside = total > MEDIUM and not narrow
    width = (NARROW if narrow else total) - 75 - _LEGEND * is_beside
    names = wrapped("datum.label", 10 if narrow else 16, 3)
    x = {
        "field": "release",
        "type": "ordinal",
        "sort": None,
        "axis": {
            "title": None,
            "labelAngle": 0,
            "labelExpr": names,
            "labelOverlap": "greedy",
            "ticks": False,
        },
    }
    legend = {
        "orient": "right" if is_beside else "bottom",
        "direction": "vertical",
        "labelExpr": wrapped("datum.label", 40, 3),
        "rowPadding": 6,
        "symbolType": "stroke",
    }
    colour = {"field": "label", "type": "nominal", "sort": None, "scale": {"range": [INK, *CATEGORIES]}}
    place = {"x": x, "y": value_axis("value", 280)}
    dot = {"type": "point", "size": 70, "opacity": 1, "strokeWidth": 2, "filled": False}
    spoken = f"datum.label + ', ' + datum.release + ': ' + {value_text('datum.value')}"
    return {
        "width": width,
        "height": 190,
        "transform": calculated(spoken=spoken),
        "encoding": {**place, "color": {**colour, "legend": legend}},
        "layer": [
            {"mark": {"type": "line", "aria": False}},
            {"mark": {**dot, "fill": "white"}, "encoding": {"description": {"field": "spoken"}}},
            {
                "transform": [{"filter": "datum.is_filled"}],
                "mark": {"type": "circle", "size": 70, "opacity": 1, "aria": False},
            },
        ],
    }
