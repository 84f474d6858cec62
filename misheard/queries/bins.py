"""Writes a bin's range beside its name, as in `n_words=low (1–3 words)`, and reads that as the name again."""

import re
from collections.abc import Collection, Iterable
from itertools import groupby
from operator import itemgetter
from typing import Any

# By the whole name. A unit is never guessed from a name such as `duration`, which could be in any.
_UNITS = {
    r"n_words": " words",
    r"speaking_rate(_trimmed)?": " words/s",
    r"(total|trimmed|pause)_duration|total_silence|(.*_)?(s|secs?|seconds)": " s",
    r".*_ms": " ms",
    r".*_db": " dB",
    r".*_hz|sample_rate": " Hz",
}


class BinRanges:
    def __init__(
        self, items: Iterable[dict[str, Any]], *, with_extremes: bool = True, hidden: Collection[str] = ()
    ) -> None:
        """From rows of `items`, in their order. The attributes in `hidden` get no ranges."""
        bins = (row for row in items if row["upper_edge"] is not None and row["attribute"] not in hidden)
        self.spans: dict[tuple[str, str], str] = {}
        for attribute, group in groupby(bins, itemgetter("attribute")):
            rows = list(group)
            for row, span in zip(rows, _spans(rows, with_extremes), strict=False):
                self.spans[attribute, row["attribute_value"]] = span + _unit(attribute)
        self._ranges = {f"{name}={value}": f" ({span})" for (name, value), span in self.spans.items()}
        names = "|".join(map(re.escape, sorted(self._ranges, key=len, reverse=True))) or "(?!)"
        self._name = re.compile(rf"(?<![\w-])(?:{names})(?![\w-])")

    def shown(self, text: str) -> str:
        """Any text, with the range after each bin that it names."""
        if "=" not in text:
            return text
        return self._name.sub(lambda found: found[0] + self._ranges[found[0]], self.plain(text))

    def plain(self, text: str) -> str:
        if " (" in text:
            for name, span in self._ranges.items():
                text = text.replace(name + span, name)
        return text


def _spans(bins: list[dict[str, Any]], with_extremes: bool) -> list[str]:
    """An attribute's least and greatest value are each one person's."""
    ends = [(row["least_value"], row["greatest_value"]) for row in bins]
    written = _written({number for pair in ends for number in pair})
    dash = " to " if ends[0][0] < 0 else "–"
    spans = [written[low] if low == high else written[low] + dash + written[high] for low, high in ends]
    if with_extremes:
        return spans
    if len(bins) < 2:
        return []
    return [f"under {written[ends[1][0]]}", *spans[1:-1], f"over {written[ends[-2][1]]}"]


def _written(numbers: set[float]) -> dict[float, str]:
    """With three digits, or as many more as keep the bins' ends from all looking alike."""
    for digits in range(3, 16):
        texts = {n: f"{n:.0f}" if 10**digits <= abs(n) < 1e15 else f"{n:.{digits}g}" for n in numbers}
        if len(set(texts.values())) > len(numbers) / 2 and not any("e+0" in text for text in texts.values()):
            break
    return texts


def _unit(attribute: str) -> str:
    return next((unit for name, unit in _UNITS.items() if re.fullmatch(name, attribute, re.IGNORECASE)), "")
