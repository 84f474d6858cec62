"""Charts of how groups fare."""

from misheard.report.charts.specs.rows import NUMBERED, Rows, Y
from misheard.report.charts.specs.style import (
    BY_DIRECTION,
    FAINT,
    HALF,
    INK,
    MUTED,
    NARROW,
    ONCE,
    WIDE,
    Spec,
    calculated,
    change_axis,
    change_text,
    direction,
    value_axis,
    value_text,
    worse_and_better,
)

_DOT = {"type": "point", "size": 110, "opacity": 1, "strokeWidth": 2}
_HOLLOW = {**_DOT, "size": 60, "fill": "white", "filled": False, "color": MUTED, "aria": False}
_SPOKEN = {"field": "spoken"}


def findings(narrow: bool, total: int = WIDE) -> Spec:
    """Rows: label, figure, figure_note, difference, low, high, is_confirmed."""
    rows = Rows(NARROW, 0, 150) if narrow else Rows(total, 2 * total // 5, 170, least_height=44)
    x = rows.fitted(change_axis("difference", rows.width, grid=not narrow))
    line = {"opacity": {"expr": "datum.is_confirmed ? 1 : 0.4"}, "aria": False}
    span = {"x": {**x, "field": "from"}, "x2": {"field": "to"}, "color": BY_DIRECTION}
    marks = [rows.zero_line(), rows.mark({"type": "bar", "size": 4, "cornerRadius": 2, **line}, **span)]
    for end, shown, side in (("low", "from", "left"), ("high", "to", "right")):
        size = {"expr": f"datum.{end} == datum.{shown} ? 0 : 130"}
        arrow = {"type": "point", "shape": f"triangle-{side}", "filled": True, "size": size, **line}
        marks.append(rows.mark(arrow, x={**x, "field": shown}, color=BY_DIRECTION))
    fill = {"condition": {"test": "!datum.is_confirmed", "value": "white"}, **BY_DIRECTION}
    marks += [
        rows.mark(_DOT, x=x, stroke=BY_DIRECTION, fill=fill, description=_SPOKEN),
        *worse_and_better(is_tight=narrow),
    ]
    transform = [
        NUMBERED,
        *calculated(size="abs(datum.difference)"),
        {"joinaggregate": [{"op": "max", "field": "size", "as": "largest"}]},
        # One huge interval would flatten the rest, so it ends in an arrow.
        {"calculate": "isValid(datum.low) ? max(datum.low, -2 * datum.largest) : null", "as": "from"},
        {"calculate": "isValid(datum.high) ? min(datum.high, 2 * datum.largest) : null", "as": "to"},
        *calculated(
            direction=direction("datum.difference"),
            spoken="datum.label + ': ' + datum.figure + ', ' + datum.figure_note",
        ),
    ]
    chart = rows.chart(transform, marks)
    whole_row = {"type": "rect", "x": -rows.left, "x2": rows.width + rows.right, "color": "transparent"}
    chart["layer"].append({"mark": {**whole_row, "cursor": "pointer", "aria": False}, "encoding": {"y": Y}})
    return chart


def scores(narrow: bool) -> Spec:
    """Rows: label, value, low, high."""
    rows = Rows(NARROW, 125, 62, least_height=32) if narrow else Rows(WIDE, 240, 90, least_height=32)
    x = value_axis("value", rows.width)
    bar = {"type": "bar", "size": 4, "cornerRadius": 2, "color": FAINT, "aria": False}
    marks = [
        rows.mark(bar, x={**x, "field": "low"}, x2={"field": "high"}),
        rows.mark({**_DOT, "filled": True, "color": INK}, x=x, description=_SPOKEN),
        *worse_and_better(rows.width),
    ]
    words = calculated(figure=value_text("datum.value"), spoken="datum.label + ': ' + datum.figure")
    return rows.chart([NUMBERED, *words], marks, is_coloured=False)


def dumbbell(narrow: bool) -> Spec:
    """Rows: label, label_note, before, after. Parameters: before_name, after_name."""
    rows = Rows(NARROW, 0, 150, has_notes=True) if narrow else Rows(HALF, 160, 150, has_notes=True)
    x = rows.fitted(value_axis("after", rows.width, grid=not narrow))
    link = {"type": "bar", "size": 3, "opacity": 0.35, "aria": False}
    marks = [
        rows.mark(link, x={**x, "field": "before"}, x2={"field": "after"}, color=BY_DIRECTION),
        rows.mark(_HOLLOW, x={**x, "field": "before"}),
        rows.mark({**_DOT, "filled": True}, x=x, color=BY_DIRECTION, description=_SPOKEN),
        {
            "data": ONCE,
            "mark": {"type": "text", "x": -rows.left, "y": -12, "align": "left", "limit": rows.total}
            | {
                "color": MUTED,
                "fontSize": 12,
                "text": {"expr": "'○ ' + before_name + '\u2003● ' + after_name"},
            },
        },
    ]
    before, after = value_text("datum.before"), value_text("datum.after")
    words = calculated(
        change="isValid(datum.before) && isValid(datum.after) ? datum.after - datum.before : null",
        direction=direction("datum.change"),
        size=f"slice({change_text('datum.change')}, 1)",
        figure=f"!isValid(datum.change) ? {after} : !datum.change ? 'same' : "
        "(datum.size == '0.0' ? tiny : datum.size + change_unit) + ' ' + datum.direction",
        figure_note=f"isValid(datum.change) ? {before} + ' → ' + {after} : null",
        spoken="datum.label + ': ' + datum.figure",
    )
    return rows.chart([NUMBERED, *words], marks)


def distribution(narrow: bool) -> Spec:
    """Rows: low, high, n_subgroups."""
    width = (NARROW if narrow else HALF) - 60
    bars = {
        "transform": calculated(direction=direction("datum.low + datum.high")),
        "mark": {"type": "rect", "stroke": "white", "strokeWidth": 0.5, "aria": False},
        "encoding": {
            "x": change_axis("low", width, grid=False),
            "x2": {"field": "high"},
            "y": {"field": "n_subgroups", "type": "quantitative", "title": "Subgroups"},
            "y2": {"datum": 0},
            "color": BY_DIRECTION,
        },
    }
    return {"width": width, "height": 220, "layer": [bars, *worse_and_better()]}
