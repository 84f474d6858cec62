"""Lays a chart out like a table: each row has a label, its marks, and a figure in words."""

from dataclasses import dataclass

from misheard.report.charts.specs.style import (
    BY_DIRECTION,
    INK,
    LINE,
    LINE_HEIGHT,
    MUTED,
    ZERO,
    Spec,
    calculated,
    lines_needed,
    wrapped,
)

_CHARACTER_WIDTH = 7
_GAP = 14
_STRIP = 34  # the height that the marks and the figure need
NUMBERED = {"window": [{"op": "row_number", "as": "row"}]}
Y = {"field": "row", "type": "ordinal", "axis": None, "scale": {"padding": 0}}


@dataclass(frozen=True)
class Rows:
    """Widths in pixels. With no room on the `left`, each label stands above its marks.

    The data needs `row`, `label` and `figure`, and may have `figure_note` and, if it `has_notes`,
    `label_note`. Rows grow to hold the longest label.
    """

    total: int
    left: int
    right: int
    has_notes: bool = False
    least_height: int = 40

    @property
    def width(self) -> int:
        return self.total - self.left - self.right

    @property
    def characters(self) -> int:
        """In a line of a label."""
        return int(((self.left or self.total) - _GAP) / _CHARACTER_WIDTH)

    @property
    def height(self) -> str:
        """An expression, as is `offset`."""
        rest = self.has_notes * LINE_HEIGHT + 8 + (0 if self.left else _STRIP)
        return f"max({self.least_height}, {lines_needed(self.characters)} * {LINE_HEIGHT} + {rest})"

    @property
    def offset(self) -> str:
        """Of the marks, from the middle of their row."""
        return "0" if self.left else f"(({self.height} - {_STRIP}) / 2 - 4)"

    def fitted(self, x: Spec) -> Spec:
        """With no room on the left, a centred axis title would stick out there and shrink the whole chart."""
        return x if self.left else x | {"axis": x["axis"] | {"titleAnchor": "start"}}

    def mark(self, mark: Spec, **encoding: Spec) -> Spec:
        return {"mark": {**mark, "yOffset": {"expr": self.offset}}, "encoding": {"y": Y, **encoding}}

    def zero_line(self) -> Spec:
        length = {"expr": self.height} if self.left else _STRIP - 8
        tick = {"type": "tick", "orient": "vertical", "size": length, "thickness": 1, "aria": False}
        return self.mark({**tick, "color": MUTED, "opacity": 1}, x=ZERO)

    def chart(self, transform: list[Spec], marks: list[Spec], *, is_coloured: bool = True) -> Spec:
        lines = calculated(lines=wrapped("datum.label", self.characters, lines_needed(self.characters)))
        divider = {"type": "rule", "color": LINE, "x": -self.left, "x2": self.width + self.right}
        return {
            "width": self.width,
            "height": {"step": {"signal": self.height}},
            "transform": [*transform, *lines],
            "layer": [
                {"mark": {**divider, "yOffset": {"expr": f"{self.height} / 2"}}, "encoding": {"y": Y}},
                *marks,
                *self._labels(),
                *self._figures(is_coloured),
            ],
        }

    def _labels(self) -> list[Spec]:
        text = {"type": "text", "align": "left", "x": -self.left}
        middle = 0 if self.left else -_STRIP / 2 + 2
        extra_lines = "(length(datum.lines) - (datum.label_note ? 0 : 1))"
        first, last = ({"expr": f"{middle} {sign} {extra_lines} * {LINE_HEIGHT / 2}"} for sign in ("-", "+"))
        return [
            _text({**text, "dy": first}, "lines"),
            _text({**text, "dy": last, "color": MUTED, "fontSize": 12}, "label_note"),
        ]

    def _figures(self, is_coloured: bool) -> list[Spec]:
        text = {"type": "text", "align": "right", "x": self.width + self.right, "limit": self.right - 4}
        first = {"expr": f"{self.offset} - (datum.figure_note ? 8 : 0)"}
        figure = _text({**text, "dy": first, "fontWeight": 600}, "figure")
        worded = {"condition": {"test": "datum.direction == 'same'", "value": INK}, **BY_DIRECTION}
        figure["encoding"]["color"] = worded if is_coloured else {"value": INK}
        second = {"expr": f"{self.offset} + 8"}
        return [figure, _text({**text, "dy": second, "color": MUTED, "fontSize": 12}, "figure_note")]


def _text(mark: Spec, field: str) -> Spec:
    return {
        "transform": [{"filter": f"isValid(datum.{field})"}],
        "mark": mark,
        "encoding": {"y": Y, "text": {"field": field, "type": "nominal"}},
    }
