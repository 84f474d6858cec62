"""Charts of the WER estimator."""

from misheard.report.charts.specs.style import BETTER, HALF, INK, LINE, MUTED, NARROW, Spec

_WER_CAP = 1.5


def estimates(narrow: bool) -> Spec:
    """Rows: estimated_wer, capped_actual_wer."""
    side = _side(narrow)
    x, y = (
        {"type": "quantitative", "scale": {"domain": [0, _WER_CAP]}, "axis": {"format": "%", "title": title}}
        for title in ("Estimated WER", "True WER, capped at 150%")
    )
    ends = {
        "x": {**x, "datum": 0},
        "y": {**y, "datum": 0},
        "x2": {"datum": _WER_CAP},
        "y2": {"datum": _WER_CAP},
    }
    diagonal = {"mark": {"type": "rule", "color": MUTED, "strokeDash": [4, 4]}, "encoding": ends}
    points = {
        "mark": {"type": "circle", "size": 28, "opacity": 0.35, "color": BETTER, "aria": False},
        "encoding": {"x": {**x, "field": "estimated_wer"}, "y": {**y, "field": "capped_actual_wer"}},
    }
    return {"width": side, "height": side, "layer": [points, {"data": {"values": [{}]}, **diagonal}]}


def confusions(narrow: bool) -> Spec:
    """Rows: actual_class, predicted_class, share_of_class. Parameter: classes."""
    side = _side(narrow) - 60
    axis = {"labelLimit": 100, "ticks": False, "labelPadding": 6}
    classes = {"type": "nominal", "scale": {"domain": {"expr": "classes"}, "paddingInner": 0.04}}
    share = {"field": "share_of_class", "type": "quantitative"}
    shade = {**share, "scale": {"domain": [0, 1], "range": ["#f4f8fb", "#004b78"]}, "legend": None}
    text_size = {"expr": f"min(13, {side} / length(classes) / 2.6)"}
    return {
        "width": side,
        "height": side,
        "encoding": {
            "x": {
                **classes,
                "field": "predicted_class",
                "axis": {**axis, "title": "Predicted", "labelAngle": -35},
            },
            "y": {**classes, "field": "actual_class", "axis": {**axis, "title": "True"}},
        },
        "layer": [
            {"mark": "rect", "encoding": {"color": shade}},
            {
                "mark": {"type": "text", "fontSize": text_size},
                "encoding": {
                    "text": {**share, "format": ".0%"},
                    "color": {
                        "condition": {"test": "datum.share_of_class > 0.55", "value": "white"},
                        "value": INK,
                    },
                },
            },
        ],
    }


def tsne(narrow: bool) -> Spec:
    """Rows: x, y, actual_class."""
    side = _side(narrow) + 50
    place = {"type": "quantitative", "axis": None, "scale": {"zero": False, "padding": 12}}
    legend = {"orient": "bottom", "columns": 3, "labelLimit": 95}
    label = {"field": "actual_class", "type": "nominal", "legend": legend}
    return {
        "width": side,
        "height": side * 0.8,
        "view": {"stroke": LINE},
        "mark": {"type": "point", "filled": True, "size": 18, "opacity": 0.7, "aria": False},
        "encoding": {
            "x": {**place, "field": "x"},
            "y": {**place, "field": "y"},
            "color": label,
            "shape": label,
        },
    }


def _side(narrow: bool) -> int:
    return (NARROW if narrow else HALF) - 70
