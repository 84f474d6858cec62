"""Figures and verdicts in words, for the command line and the report alike."""

from misheard.queries.marts import Metric, Row

ABSENT = "n/a"
_NAMES = {"wer": "WER", "cer": "CER", "estimated_wer": "estimated WER"}


def name(metric: Metric) -> str:
    return _NAMES.get(metric.name, metric.name)


def value(number: float | None, metric: Metric) -> str:
    if number is None:
        return ABSENT
    return f"{number:.2%}" if metric.is_rate else _significant(number)


def change(number: float | None, metric: Metric, decimals: int = 1) -> str:
    """A signed difference: in points for a rate, and else in the metric's own unit."""
    if number is None:
        return ABSENT
    size = f"{100 * abs(number):.{decimals}f}" if metric.is_rate else _significant(abs(number))
    return size if number == 0 else f"{'+' if number > 0 else '-'}{size}"


def points(number: float | None, metric: Metric, decimals: int = 1) -> str:
    unit = " points" if metric.is_rate and number is not None else ""
    return change(number, metric, decimals) + unit


def interval(low: float | None, high: float | None, metric: Metric) -> str:
    return ABSENT if low is None or high is None else f"{change(low, metric)} to {change(high, metric)}"


def direction(difference: float | None, metric: Metric) -> str:
    """What a divergence or a gain of this sign means."""
    if not difference:
        return ABSENT if difference is None else "same"
    return "better" if (difference > 0) == metric.higher_is_better else "worse"


def performance(row: Row, metric: Metric) -> str:
    """A row of `model_performance`."""
    text = f"{name(metric)} {value(row['metric_value'], metric)}"
    if row["value_low"] is None:
        return text
    return f"{text} (95% interval {value(row['value_low'], metric)} to {value(row['value_high'], metric)})"


def overall_change(row: Row, metric: Metric) -> str:
    """A row of `model_gain`."""
    low, high = row["ci_low"], row["ci_high"]
    span = "" if low is None else f" (95% interval {interval(low, high, metric)})"
    return (
        f"{name(metric)} goes from {value(row['value_from'], metric)} to {value(row['value_to'], metric)}: "
        f"{points(row['gain'], metric)}{span}"
    )


def _significant(number: float) -> str:
    return f"{number:,.0f}" if 1e4 <= abs(number) < 1e12 else f"{number:.4g}"
