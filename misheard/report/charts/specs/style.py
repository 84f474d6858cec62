"""Colours, type and the small pieces that the charts share.

A chart's data and parameters are values, never part of an expression, so users' names stay text. Charts of a
metric have the parameters of `chart.metric_parameters`, and every chart has `longest_label`, in characters.
"""

from typing import Any

Spec = dict[str, Any]

INK, MUTED, FAINT, LINE = "#1b2430", "#596574", "#97a1ae", "#e4e8ed"
# Okabe and Ito's palette, which colour-blind readers can tell apart. No meaning rests on colour alone.
WORSE, BETTER = "#c24e00", "#0072b2"
CATEGORIES = ["#e69f00", "#0072b2", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#1b2430", "#97a1ae"]
SERIES = ["#3d4b5f", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#97a1ae"]  # none reads as worse or better
WIDE, MEDIUM, HALF, NARROW = 940, 620, 450, 340
LINE_HEIGHT = 15

_TEXT = {"labelFontSize": 12, "labelColor": MUTED, "titleFontSize": 12, "titleColor": MUTED}
CONFIG = {
    "font": "-apple-system, BlinkMacSystemFont, 'Segoe UI', Roboto, Arial, 'Liberation Sans', sans-serif",
    "padding": 3,
    "view": {"stroke": None},
    "text": {"fontSize": 13, "color": INK, "lineHeight": LINE_HEIGHT, "aria": False},
    "rule": {"aria": False},
    "axis": {**_TEXT, "titleFontWeight": 400, "titlePadding": 8, "gridColor": LINE, "domain": False},
    "axisQuantitative": {"ticks": False, "labelPadding": 6, "labelFlush": False, "labelSeparation": 8},
    "legend": {**_TEXT, "orient": "top", "title": None, "labelLimit": 300, "symbolOpacity": 1},
    "range": {"category": CATEGORIES},
}

BY_DIRECTION = {
    "field": "direction",
    "type": "nominal",
    "scale": {"domain": ["worse", "better", "same"], "range": [WORSE, BETTER, FAINT]},
    "legend": None,
}
ZERO = {"datum": 0, "type": "quantitative"}
ONCE: Spec = {"values": [{}]}  # for a mark that is drawn once, and not once a row


def calculated(**fields: str) -> list[Spec]:
    return [{"calculate": expression, "as": name} for name, expression in fields.items()]


def direction(difference: str) -> str:
    return f"!({difference}) ? 'same' : ({difference}) * better_sign > 0 ? 'better' : 'worse'"


def value_text(number: str) -> str:
    return f"(isValid({number}) ? format({number}, value_pattern) : absent)"


def change_text(number: str, pattern: str = "change_pattern") -> str:
    return f"format(change_scale * ({number}), '+' + {pattern})"


def wrapped(text: str, characters: int, lines: int | str) -> str:
    """An expression for the text as a list of lines. Too long a text loses its middle: names differ last."""
    some = f".{{1,{characters}}}"
    line = rf"({some}(?=\\s|$)|.{{1,{characters - 1}}}[ _=/-]|{some})\\s*"
    broken = rf"split(trim(replace({text}, regexp('{line}', 'g'), '$1\n')), '\n')"
    end = f"'…' + slice({text}, {1 - characters})"
    cut = rf"split(trim(join(slice({broken}, 0, {lines} - 1), '\n') + '\n' + {end}), '\n')"
    return f"(length({broken}) > {lines} ? {cut} : {broken})"


def lines_needed(characters: int) -> str:
    """An expression: for the chart's longest label, allowing for lines that break early."""
    return f"(longest_label <= {characters} ? 1 : min(8, ceil(longest_label / {0.8 * characters:.1f})))"


def value_axis(field: str, width: int, *, grid: bool = True) -> Spec:
    """A metric's values along x."""
    labels = "is_rate ? format(datum.value, '~%') : format(datum.value, ',~r')"
    return _axis(field, width, grid, labels) | {"scale": {"zero": False, "nice": False, "padding": 10}}


def change_axis(field: str, width: int, *, grid: bool = True) -> Spec:
    """Differences along x: in points for a rate."""
    labels = "datum.value ? format(datum.value * change_scale, '+,~r') : '0'"
    return _axis(field, width, grid, labels) | {"scale": {"zero": True, "nice": True}}


def worse_and_better(ends: int | None = None, *, is_tight: bool = False) -> list[Spec]:
    """Spells out, above a plot, which way is which: on either side of zero, or at the ends of this width.

    In a plot that `is_tight`, a side of zero that has no room for its word goes without.
    """
    layers = []
    for sign, text in ((-1, "'← ' + datum.direction"), (1, "datum.direction + ' →'")):
        mark = {"type": "text", "y": -10, "fontSize": 12, "fontWeight": 600}
        encoding: Spec = {"text": {"field": "text"}, "color": BY_DIRECTION}
        if ends is None:
            mark |= {"align": "right" if sign < 0 else "left", "dx": 7 * sign}
            encoding["x"] = ZERO
            if is_tight:
                room = "scale('x', 0)" if sign < 0 else "width - scale('x', 0)"
                mark["text"] = {"expr": f"{room} > 55 ? datum.text : ''"}
                del encoding["text"]
        else:
            mark |= {"align": "left" if sign < 0 else "right", "x": max(0, sign * ends)}
        words = calculated(direction=direction(str(sign)), text=text)
        layers.append({"data": ONCE, "transform": words, "mark": mark, "encoding": encoding})
    return layers


def _axis(field: str, width: int, grid: bool, labels: str) -> Spec:
    axis = {
        "title": {"signal": "axis_title"},
        "labelExpr": labels,
        "grid": grid,
        "tickCount": 1 + width // 70,
    }
    return {"field": field, "type": "quantitative", "axis": axis}
