"""What `--no-utterances` hides, beyond the utterances themselves."""

import re
from collections import defaultdict
from collections.abc import Iterable

from misheard.queries.bins import BinRanges
from misheard.queries.marts import Marts, Row
from misheard.queries.report import estimator, people, study
from misheard.report.privacy.paths import HIDDEN
from misheard.report.privacy.personal_values import EMAIL, has_personal_edges, personal

_MISSING = "(missing)"
_QUOTED = re.compile(r"""(?<!\w)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|“[^”]*”)""")
_NUMBER = r"-?\d(?:[\d.]|,\d|e[+-]?\d)*(?<!\.)"
_COMPARED = "[<>]=?"


class Masks:
    def __init__(self, marts: Marts) -> None:
        self._marts = marts
        items, counts = study.items(marts), people.of_items(marts)
        bins: dict[str, list[Row]] = defaultdict(list)
        categories: dict[str, list[Row]] = defaultdict(list)
        for item in items:
            if item["attribute_value"] != _MISSING and item["origin"] != "derived":
                kind = categories if item["upper_edge"] is None else bins
                kind[item["attribute"]].append(counts[item["attribute"], item["attribute_value"]])
        # A watched group may be of a column that was not searched.
        searched, unsearched_ranges = {item["attribute"] for item in items}, set()
        for row in people.watched_conditions(marts):
            if row["attribute"] not in searched and row["category"] is None:
                unsearched_ranges.add(row["attribute"])
            elif row["attribute"] not in searched:
                categories[row["attribute"]].append(row | {"value": row["attribute_value"]})
                items.append(row | {"label": row["item"]})
        self._personal = self._personal_among(categories)
        self._harmless = counts.keys() - self._personal
        masked = [item for item in items if (item["attribute"], item["attribute_value"]) in self._personal]
        self.n_values = len(masked)
        # Every label is listed, so that a masked one is never found at the start of a longer one.
        self.labels = {item["label"]: item["label"] for item in items} | {
            item["label"]: f"{item['attribute']}=#{number}" for number, item in enumerate(masked, 1)
        }
        n_speakers = marts.info["n_speakers"]
        self.without_edges = {
            name for name, rows in bins.items() if has_personal_edges(name, rows, n_speakers)
        }
        self.without_edges |= unsearched_ranges
        self.bins = BinRanges(study.items(marts), with_extremes=False, hidden=self.without_edges)
        name = rf"(?<!\w)(?:{any_of(self.without_edges)})"
        self._range = re.compile(rf"({name}{_COMPARED}){_NUMBER}")

    def ranges(self, text: str) -> str:
        """Hides the edges in a label such as `staff_id>1040`."""
        return self._range.sub(rf"\1{HIDDEN}", text) if self.without_edges else text

    def notes(self, texts: list[str]) -> dict[str, str]:
        """Free text may give ids and values as examples, with or without quotes."""
        whole = "\n".join(texts).lower()
        names = people.names_in(self._marts, whole) | {
            value for _, value in self._personal if value.lower() in whole
        }
        # A shorter one cannot be told from the note's own words and counts.
        telling = (name for name in names if len(name) > (4 if name.isdigit() else 2))
        known = re.compile(rf"(?<![^\W_])(?:{any_of(telling)})(?![^\W_])|{EMAIL.pattern}", re.IGNORECASE)
        return {text: known.sub(HIDDEN, _QUOTED.sub(HIDDEN, text)) for text in texts}

    def estimator_tasks(self) -> set[str]:
        """Those with a class that is not known to be harmless."""
        counts, by_task = people.of_estimator_classes(self._marts), defaultdict(list)
        for (task, _), row in counts.items():
            by_task[task].append(row)
        masked = self._personal_among(by_task) | self._personal
        harmless = (self._harmless | counts.keys()) - masked
        columns = ("task", "actual_class", "predicted_class")
        confused = {
            (row["task"], row[side])
            for row in estimator.choices(self._marts, "estimator_confusions", columns)
            for side in columns[1:]
        }
        return {task for task, _ in (confused | counts.keys()) - harmless}

    def _personal_among(self, columns: dict[str, list[Row]]) -> set[tuple[str, str]]:
        has_speakers = bool(self._marts.info["n_speakers"])
        return {
            (column, value)
            for column, values in columns.items()
            for value in personal(column, values, has_speakers=has_speakers)
        }


def any_of(texts: Iterable[str]) -> str:
    """A pattern that prefers the longest."""
    return "|".join(map(re.escape, sorted(texts, key=len, reverse=True))) or "(?!)"
