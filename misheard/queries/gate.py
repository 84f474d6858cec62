"""The release check's verdict, and what a team needs to know next."""

from dataclasses import dataclass
from typing import Literal, get_args

from misheard.queries import wording
from misheard.queries.marts import Marts, Metric, Row
from misheard_ingest.errors import InputError, suggest
from misheard_ingest.notes import counted

Require = Literal["all", "watched"]
Verdict = Literal["pass", "fail", "inconclusive"]


@dataclass(frozen=True)
class ReleaseCheck:
    """`groups` has the rows of the stored macro `release_check`, the whole set's first."""

    old: str
    new: str
    metric: Metric
    tolerance: float
    require: Require
    unit: str
    groups: list[Row]

    @property
    def verdict(self) -> Verdict:
        verdict: Verdict = self.groups[0]["overall_verdict"]
        return verdict

    @property
    def blocking(self) -> list[Row]:
        return [row for row in self.groups if row["verdict"] in ("fail", "inconclusive")]

    @property
    def shown(self) -> list[Row]:
        """What blocks, then the whole set and the watched groups."""
        blocking = sorted(self.blocking, key=lambda row: row["verdict"] != "fail")
        always = [self.groups[0], *(row for row in self.groups if row["is_watched"])]
        return blocking + [row for row in always if row["verdict"] == "pass"]

    @property
    def headline(self) -> str:
        start, metric = f"{self.verdict.upper()}: against {self.old}, {self.new}", wording.name(self.metric)
        if self.verdict == "pass":
            own = any(row["group_tolerance"] != self.tolerance for row in self.groups)
            limit = self._size(self.tolerance) + (" (or a watched group's own tolerance)" if own else "")
            return f"{start} does not worsen {metric} by more than {limit}, {self._scope()}."
        first, *others = [row for row in self.groups if row["verdict"] == self.verdict]
        where = "overall" if first is self.groups[0] else f"for {first['subgroup']}"
        where += f" and for {counted(len(others), 'more group')}" if others else ""
        verb = "worsens" if self.verdict == "fail" else "may worsen"
        return f"{start} {verb} {metric} by more than {self._size(first['group_tolerance'])} {where}."

    @property
    def advice(self) -> list[str]:
        if self.verdict == "inconclusive":
            return [*self._passing_tolerance(), *self._data_needed()]
        return self._hidden_harm() if self.verdict == "pass" else []

    def _scope(self) -> str:
        if self.require == "watched" and any(row["is_watched"] for row in self.groups):
            return "overall or in any watched group"
        if self.require == "watched" or len(self.groups) == 1:
            return "overall" + ("" if self.groups[1:] else ". The study has no groups to check")
        return "overall or in any group checked"

    def _passing_tolerance(self) -> list[str]:
        if (needed := self.groups[0]["passing_tolerance"]) is None:
            return []
        # A small group stops blocking once its harm is no longer clear, which is no reason to ship.
        if any(row["harm"] > needed for row in self.blocking if row["harm"] is not None):
            return []
        # Rounded up, so that the figure as printed does pass.
        rounded = float(f"{needed * 1.005:.3g}")
        return [f"It would pass at a tolerance of {self._size(rounded)}: --tolerance {rounded:g}."]

    def _data_needed(self) -> list[str]:
        if absent := [row for row in self.blocking if row["harm"] is None]:
            return [f"One of the two has no {wording.name(self.metric)} for {self._name(absent[0])}."]
        if unbounded := [row for row in self.blocking if row["harm_bound"] is None]:
            return [f"{self._name(unbounded[0])} has too few {self.unit}s to be judged at any tolerance."]
        if level := [row for row in self.blocking if row["further_speakers"] is None]:
            return [
                f"The harm in {self._name(level[0])} is so near the tolerance that no data would decide it."
            ]
        # One harm is enough to fail, but a pass needs every group.
        harmed = [row for row in self.blocking if row["harm"] > row["group_tolerance"]]
        choose = min if harmed else max
        row = choose(harmed or self.blocking, key=lambda row: row["further_speakers"] / row["n_speakers"])
        more, times = (
            counted(row["further_speakers"], f"more {self.unit}"),
            1 + row["further_speakers"] / row["n_speakers"],
        )
        return [
            f"If the changes are as they look, {times:,.1f} times the data would decide it: {more} in "
            f"{self._name(row)}."
        ]

    def _hidden_harm(self) -> list[str]:
        lines = []
        if unproven := [row for row in self.groups if row["verdict"] == "unproven"]:
            worst = max(
                unproven, key=lambda row: float("inf") if row["harm_bound"] is None else row["harm_bound"]
            )
            size = (
                "any size" if worst["harm_bound"] is None else f"up to {self._size(worst['harm_bound'], 2)}"
            )
            lines.append(
                f"In {counted(len(unproven), 'other group')}, harm is neither shown nor ruled out. "
                f"Harm of {size} could hide in {worst['subgroup']}."
            )
        if n_small := sum(row["verdict"] == "too small" for row in self.groups):
            lines.append(f"Under min_support, and too small to judge: {counted(n_small, 'group')}.")
        return lines

    def _name(self, row: Row) -> str:
        return "the whole set" if row is self.groups[0] else str(row["subgroup"])

    def _size(self, harm: float, digits: int = 6) -> str:
        if not self.metric.is_rate:
            return f"{harm:.{digits}g}"
        points = float(f"{100 * harm:.{digits}g}")
        return f"{points:g} point{'s' * (points != 1)}"


def release_check(
    marts: Marts, old: str, new: str, metric: Metric, tolerance: float, require: Require = "all"
) -> ReleaseCheck:
    if not 0 <= tolerance < (1 if metric.is_rate else float("inf")):
        unit = "a fraction below 1: 0.01 is one point" if metric.is_rate else f"in the unit of {metric.name}"
        raise InputError(f"{tolerance:g} is not a tolerance. Give a number that is 0 or more, and {unit}.")
    if require not in get_args(Require):
        raise InputError(f"require cannot be {require!r}. {suggest(str(require), get_args(Require))}")
    query = "from release_check(?, ?, tolerance := ?, of_metric := ?, require := ?)"
    groups = marts.rows(query, old, new, tolerance, metric.name, require)
    return ReleaseCheck(old, new, metric, tolerance, require, marts.unit, groups)
