"""Answers as a notebook shows them: the verdict in words, then a table."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import Any, Literal

import pandas as pd

from misheard.queries import wording
from misheard.queries.causes import Causes
from misheard.queries.marts import Metric

SHOWN_ROWS = 20


class Shown:
    """Prints as lines of text, a table and caveats, in a terminal or a notebook."""

    def _parts(self) -> tuple[list[str], pd.DataFrame, Sequence[str]]:
        raise NotImplementedError

    def __repr__(self) -> str:
        lines, table, notes = self._cut()
        body = [table.to_string(index=False, float_format="{:.4g}".format)] if len(table) else []
        return "\n".join([*lines, *body, *notes])

    def _repr_html_(self) -> str:
        lines, table, notes = self._cut()
        body = table.to_html(index=False, float_format="{:.4g}".format, border=0) if len(table) else ""
        above, below = ("<br>".join(map(escape, part)) for part in (lines, notes))
        # Without these classes, notebooks read two dollar signs as mathematics.
        return f'<div class="tex2jax_ignore mathjax_ignore"><p>{above}</p>{body}<p>{below}</p></div>'

    def _cut(self) -> tuple[list[str], pd.DataFrame, list[str]]:
        lines, table, caveats = self._parts()
        more = [f"The first {SHOWN_ROWS} of {len(table):,} rows."] if len(table) > SHOWN_ROWS else []
        return lines, table.head(SHOWN_ROWS), [*more, *(f"Caveat: {caveat}" for caveat in caveats)]


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(Shown):
    """`overall` is a row of `model_gain`. `watched` has the columns of `watched_gain`, and the other tables
    those of `gain_findings`."""

    old: str
    new: str
    metric: Metric
    verdict: str
    overall: dict[str, Any]
    hurt: pd.DataFrame
    helped: pd.DataFrame
    leads: pd.DataFrame
    caveats: list[str]
    watched: pd.DataFrame
    causes: Causes

    def _parts(self) -> tuple[list[str], pd.DataFrame, Sequence[str]]:
        kinds = {"hurt": self.hurt, "helped": self.helped, "unsure": self.leads, "watched": self.watched}
        groups = pd.concat([table.assign(effect=kind) for kind, table in kinds.items()])
        lines = [self.verdict, f"Overall, {wording.overall_change(self.overall, self.metric)}."]
        lines += self.causes.lines
        return lines, groups[["effect", "subgroup", "gain", "ci_low", "ci_high", "n_speakers"]], self.caveats


@dataclass(frozen=True, repr=False, eq=False)
class Check(Shown):
    """True only for a pass. `groups` has the rows of `release_check`, the whole set's first.

    `summary` is the verdict in words, and then what would decide it or how much harm could hide.
    """

    old: str
    new: str
    metric: Metric
    tolerance: float
    verdict: Literal["pass", "fail", "inconclusive"]
    groups: pd.DataFrame
    caveats: list[str]
    summary: list[str]

    def __bool__(self) -> bool:
        return self.verdict == "pass"

    def _parts(self) -> tuple[list[str], pd.DataFrame, Sequence[str]]:
        is_blocking = self.groups["verdict"].isin(["fail", "inconclusive"])
        shown = self.groups[(self.groups.index == 0) | is_blocking | self.groups["is_watched"]]
        columns = ["verdict", "subgroup", "harm", "harm_low", "harm_high", "harm_bound", "n_speakers"]
        return self.summary, shown[columns], self.caveats


@dataclass(frozen=True, repr=False, eq=False)
class History(Shown):
    """`releases` has the whole set's rows of `release_history`. `groups` has each other group's newest row,
    with `appeared_in` and `fixed_in`."""

    metric: Metric
    verdict: str
    releases: pd.DataFrame
    groups: pd.DataFrame
    caveats: list[str]

    def _parts(self) -> tuple[list[str], pd.DataFrame, Sequence[str]]:
        columns = ["subgroup", "metric_value", "divergence", "change", "status", "appeared_in", "fixed_in"]
        return [self.verdict], self.groups[columns], self.caveats


@dataclass(frozen=True, repr=False, eq=False)
class Explanation(Shown):
    """A subgroup's divergence, or with `old` its gain. `items.shapley` adds up to `total - baseline`.

    `adjusted_gaps` and `mixed_up_with` have rows of those marts, `against` a row of `compare_subgroups`, and
    `context` the same in words.
    """

    model: str
    old: str | None
    metric: Metric
    subgroup: str
    subgroup_id: str
    baseline: float | None
    total: float | None
    items: pd.DataFrame
    adjusted_gaps: pd.DataFrame
    mixed_up_with: pd.DataFrame
    against: dict[str, Any] | None
    context: list[str]
    causes: Causes

    def _parts(self) -> tuple[list[str], pd.DataFrame, Sequence[str]]:
        name, total = wording.name(self.metric), wording.points(self.total, self.metric)
        total += f" ({wording.direction(self.total, self.metric)})"
        if self.old is None:
            line = f"For {self.subgroup}, the {name} of {self.model} differs from overall by {total}."
        else:
            line = (
                f"For {self.subgroup}, {name} changes from {self.old} to {self.model} by {total}. "
                f"The items share what is beyond the overall {wording.points(self.baseline, self.metric)}."
            )
        return [line, *self.causes.lines, *self.context], self.items, ()
