"""Goes over every text of the report: bins get their ranges, local paths go, and with masks, what points
to people."""

import re
from typing import Any

from misheard.queries.marts import Marts
from misheard.queries.report import study
from misheard.report.privacy.masking import Masks, any_of
from misheard.report.privacy.paths import folder_swaps, without_folders


class Scrubber:
    def __init__(self, marts: Marts, masks: Masks | None) -> None:
        paths = [
            marts.info["study_file"] or "",
            *(row["subject"] for row in study.summary_lines(marts)),
            *(row["attribute_value"] for row in study.items(marts)),
        ]
        self._masks, self._done = masks, dict[str, str]()
        self._bins = masks.bins if masks else marts.bins
        labels = masks.labels if masks else {}
        self._swaps = [
            (re.compile(any_of(swaps)), swaps) for swaps in (labels, folder_swaps(marts.models, paths))
        ]

    def __call__(self, data: Any) -> Any:
        """A copy of any nest of dicts and lists, with every text scrubbed."""
        if isinstance(data, str):
            if data not in self._done:
                self._done[data] = self._scrubbed(data)
            return self._done[data]
        if isinstance(data, dict):
            return {key: self(value) for key, value in data.items()}
        return [self(value) for value in data] if isinstance(data, list | tuple) else data

    def _scrubbed(self, text: str) -> str:
        text = _swapped(text, *self._swaps[0])
        text = without_folders(_swapped(text, *self._swaps[1]))
        return self._bins.shown(self._masks.ranges(text) if self._masks else text)


def _swapped(text: str, pattern: re.Pattern[str], swaps: dict[str, str]) -> str:
    return pattern.sub(lambda found: swaps[found[0]], text)
