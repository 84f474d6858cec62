"""The story of a study's releases: the newest, and what became of each weakness."""

from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

from misheard.queries import answers, wording
from misheard.queries.marts import Marts, Metric, Row
from misheard_ingest.errors import InputError
from misheard_ingest.notes import counted

STORY_COLUMNS = ("appeared_in", "fixed_in", "came_with_new_utterances", "n_spells")


@dataclass(frozen=True)
class History:
    """`releases` has the whole set's rows of `release_history`, oldest first.

    `groups` has each other group's newest row, with `appeared_in` and `fixed_in` for its last spell as a
    weakness, `came_with_new_utterances`, and `n_spells`. What needs attention comes first.
    """

    metric: Metric
    releases: list[Row]
    groups: list[Row]
    caveats: list[str]

    @property
    def verdict(self) -> str:
        return " ".join([self._overall(), *self._harms(), self._weaknesses()])

    def _overall(self) -> str:
        newest, model = self.releases[-1], self.releases[-1]["model"]
        if len(self.releases) == 1:
            return f"{model} is the only release so far."
        before, low, high = self.releases[-2]["model"], newest["ci_low"], newest["ci_high"]
        if newest["change"] is None:
            start = f"{model} shares nothing with {before} to compare"
        elif low is not None and (low > 0 or high < 0):
            start = f"{model} is {wording.size_and_direction(newest['change'], self.metric)} than {before}"
        else:
            start = f"{model} is not clearly better or worse than {before}"
        if not newest["is_below_best"] or newest["best_model"] == before:
            return f"{start}."
        fall = wording.size_and_direction(newest["change_from_best"], self.metric)
        link = "and" if newest["is_regression"] else "but it is"
        return f"{start}, {link} {fall} than {newest['best_model']}."

    def _harms(self) -> list[str]:
        harmed = [row["subgroup"] for row in self.groups if is_harmed(row)]
        others = f" and {counted(len(harmed) - 1, 'other group')}" if harmed[1:] else ""
        return [f"It is worse than an earlier release for {harmed[0]}{others}."] if harmed else []

    def _weaknesses(self) -> str:
        spells = [row for row in self.groups if row["appeared_in"]]
        if not spells:
            return "No weakness is confirmed in any release."
        n_fixed = sum(row["fixed_in"] is not None for row in spells)
        n_new = sum(row["status"] == "appeared" for row in spells)
        counts = {"new": n_new, "persisting": len(spells) - n_new - n_fixed, "fixed": n_fixed}
        return f"Weaknesses: {', '.join(f'{n} {state}' for state, n in counts.items() if n)}."


def is_harmed(row: Row) -> bool:
    return bool(row["is_regression"] or row["is_below_best"])


def history(marts: Marts, metric: Metric) -> History:
    if not marts.releases:
        raise InputError(
            f"{marts.db} has no releases. List the models under `releases` in the study, oldest first, and "
            "run it again."
        )
    rows = marts.rows(
        "from release_history where metric = ? order by subgroup_id, release_order", metric.name
    )
    others = groupby((row for row in rows if row["kind"] != "overall"), itemgetter("subgroup_id"))
    groups = [_summary(list(own)) for _, own in others]
    sign = 1 if metric.higher_is_better else -1
    groups.sort(
        key=lambda row: (
            not is_harmed(row),
            row["status"] != "appeared",
            row["kind"] != "watched",
            row["fixed_in"] is not None,
            sign * (row["divergence"] or 0) * row["n_utterances"],
        )
    )
    releases = [row for row in rows if row["kind"] == "overall"]
    return History(metric, releases, groups, answers.caveats(marts, marts.releases[-1:], metric))


def _summary(rows: list[Row]) -> Row:
    starts = [place for place, row in enumerate(rows) if row["status"] == "appeared"]
    first = rows[starts[-1]] if starts else None
    fixes = [row["model"] for row in rows[starts[-1] :] if row["status"] == "fixed"] if starts else []
    has_grown = first and first["release_order"] > 1 and first["n_shared"] < first["n_utterances"]
    return rows[-1] | {
        "appeared_in": first and first["model"],
        "fixed_in": fixes[0] if fixes else None,
        "came_with_new_utterances": bool(first and has_grown and not is_harmed(first)),
        "n_spells": len(starts),
    }
