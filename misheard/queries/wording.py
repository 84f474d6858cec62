"""Figures and verdicts in words, for the command line and the report alike."""

from typing import NamedTuple

from misheard.queries.marts import Metric, Row

ABSENT = "n/a"
TINY = "under 0.1 points"
TOO_FEW = "too few speakers"
_TOO_WIDE = "too wide to tell"
_MANY_SPEAKERS = 10  # with as many, an interval is absent for its width
_NO_INTERVAL = f"too little data: {TOO_FEW} for an interval"
_NAMES = {"wer": "WER", "cer": "CER", "estimated_wer": "estimated WER"}
_LONG_NAMES = {
    "wer": "word error rate",
    "cer": "character error rate",
    "cpwer": "word error rate that counts a wrong speaker too",
    "estimated_wer": "predicted word error rate",
}


class Notation(NamedTuple):
    """How a metric's figures are written. Charts and the report's page hand the patterns to d3-format."""

    value_pattern: str
    change_pattern: str
    change_scale: int
    change_unit: str


_RATE = Notation(".2%", ".1f", 100, " points")
_OWN_UNIT = Notation(",.4~r", ",.4~r", 1, "")


def notation(metric: Metric) -> Notation:
    return _RATE if metric.is_rate else _OWN_UNIT


def name(metric: Metric) -> str:
    return _NAMES.get(metric.name, metric.name)


def spelled_out(metric: Metric) -> str | None:
    """What a name that is an abbreviation stands for."""
    return _LONG_NAMES.get(metric.name)


def value(number: float | None, metric: Metric) -> str:
    if number is None:
        return ABSENT
    return format(number, _RATE.value_pattern) if metric.is_rate else _significant(number)


def change(number: float | None, metric: Metric, decimals: int = 1) -> str:
    """A signed difference: in points for a rate, and else in the metric's own unit."""
    if number is None:
        return ABSENT
    size = abs(number) * notation(metric).change_scale
    text = f"{size:.{decimals}f}" if metric.is_rate else _significant(size)
    return text if number == 0 else f"{'+' if number > 0 else '-'}{text}"


def points(number: float | None, metric: Metric, decimals: int = 1) -> str:
    return ABSENT if number is None else change(number, metric, decimals) + notation(metric).change_unit


def interval(row: Row, metric: Metric, of: str = "ci") -> str:
    """From the row's columns `ci_low` and `ci_high`, or another such pair."""
    low, high = row[f"{of}_low"], row[f"{of}_high"]
    if low is None or high is None:
        return _TOO_WIDE if (row.get("n_speakers") or 0) >= _MANY_SPEAKERS else TOO_FEW
    return f"{change(low, metric)} to {change(high, metric)}"


def direction(difference: float | None, metric: Metric) -> str:
    """What a divergence or a gain of this sign means."""
    if not difference:
        return ABSENT if difference is None else "same"
    return "better" if (difference > 0) == metric.higher_is_better else "worse"


def size_and_direction(difference: float | None, metric: Metric) -> str:
    if not difference:
        return direction(difference, metric)
    size = points(abs(difference), metric).removeprefix("+")
    return f"{TINY if size == '0.0 points' else size} {direction(difference, metric)}"


def value_interval(row: Row, metric: Metric) -> str:
    """Of a row of `model_performance`."""
    low, high = row["value_low"], row["value_high"]
    return TOO_FEW if low is None or high is None else f"{value(low, metric)} to {value(high, metric)}"


def value_range(row: Row, metric: Metric) -> str:
    """How sure a row of `model_performance` is."""
    span = value_interval(row, metric)
    return _NO_INTERVAL if span == TOO_FEW else f"95% interval {span}"


def change_range(row: Row, metric: Metric) -> str:
    """How sure a row's divergence or gain is."""
    span = interval(row, metric)
    return {TOO_FEW: _NO_INTERVAL, _TOO_WIDE: f"the interval is {span}"}.get(span, f"95% interval {span}")


def performance(row: Row, metric: Metric) -> str:
    """A row of `model_performance`."""
    if row["metric_value"] is None:
        return f"{name(metric)} {ABSENT}"
    return f"{name(metric)} {value(row['metric_value'], metric)} ({value_range(row, metric)})"


def overall_change(row: Row, metric: Metric) -> str:
    """A row of `model_gain` or `gain_findings`."""
    return (
        f"{name(metric)} goes from {value(row['value_from'], metric)} to {value(row['value_to'], metric)}: "
        f"{points(row['gain'], metric)} ({change_range(row, metric)})"
    )


def against_overall(row: Row, overall: Row, metric: Metric) -> str:
    """A row of `findings`, beside the model's row of `model_performance`."""
    return (
        f"{name(metric)} is {value(row['metric_value'], metric)} against "
        f"{value(overall['metric_value'], metric)} overall: "
        f"{points(row['divergence'], metric)} ({change_range(row, metric)})"
    )


def axis_titles(metric: Metric) -> dict[str, str]:
    own, unit = name(metric), notation(metric).change_unit
    unit = unit and f", in{unit}"
    return {
        "value": own[0].upper() + own[1:],
        "divergence": f"Difference from overall {own}{unit}",
        "gain": f"Change in {own}{unit}",
    }


def _significant(number: float) -> str:
    return f"{number:,.0f}" if 1e4 <= abs(number) < 1e12 else f"{number:.4g}"
