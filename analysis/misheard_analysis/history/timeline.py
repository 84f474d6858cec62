"""What happened to each followed group in each release."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from misheard_analysis.history.followed import Followed
from misheard_analysis.history.measuring import Measured, Measurer
from misheard_analysis.statistics.series import Series
from misheard_analysis.statistics.significance import ALPHA

_TAIL = ALPHA / 2
# Shares of a weakness's widest gap. A fix wins back the first, and leaves at most the second, or the third
# where the group is still clearly worse than the rest.
_WON_BACK, _LEFT, _CLEARLY_LEFT = 1 / 3, 1 / 2, 1 / 4


class _Open(NamedTuple):
    """A weakness that is not yet fixed: where it appeared, and its widest confirmed gap."""

    appeared: int
    worst: Series
    gap: float


def timeline(measurer: Measurer, releases: list[Series], groups: list[Followed]) -> Iterator[dict[str, Any]]:
    """The rows of `int_history` for one metric.

    The whole set has a 5% of its own for a regression, and the watched groups and weaknesses share one each.
    """
    kinds = [group.kind for group in groups]
    tails = {group: _TAIL / kinds.count(group.kind) for group in groups}
    bests = {group: measurer.scores.best_before(releases, group.members) for group in groups}
    statuses = _Statuses(measurer, len(releases))
    for place, release in enumerate(releases):
        levels = measurer.measure(release, None, dict.fromkeys(groups, _TAIL))
        changes = measurer.measure(release, releases[place - 1], tails) if place else {}
        # The best was picked from `place` releases, partly for its luck, so each of them is allowed for.
        rivals = {group: (best, tails[group] / place) for group in groups if (best := bests[group][place])}
        from_best = measurer.against(release, rivals)
        status = statuses.after(place, release, levels)
        for group, level in levels.items():
            change, decay = changes.get(group, Measured()), from_best.get(group, Measured())
            yield {
                "series_id": release.series_id,
                "kind": group.kind,
                "subgroup_id": group.subgroup_id,
                "subgroup": group.subgroup,
                "n_utterances": level.n_utterances,
                "n_speakers": level.n_speakers,
                "metric_value": level.metric_value,
                "divergence": level.effect,
                "n_shared": change.n_utterances,
                "change": change.effect,
                "ci_low": change.ci_low,
                "ci_high": change.ci_high,
                "is_regression": change.is_worse,
                "best_series_id": rivals[group][0].series_id if group in rivals else None,
                "change_from_best": decay.effect,
                "is_below_best": decay.is_worse,
                "status": status.get(group),
            }


class _Statuses:
    def __init__(self, measurer: Measurer, n_releases: int) -> None:
        self._measurer, self._n_releases = measurer, n_releases
        self._open: dict[Followed, _Open] = {}

    def after(self, place: int, release: Series, levels: dict[Followed, Measured]) -> dict[Followed, str]:
        """Call it for each release in turn. A group that the release does not cover has no status."""
        statuses = {group: "persists" for group in self._open if levels[group].n_utterances}
        for group in self._fixed(place, release, levels):
            statuses[group] = "fixed"
            del self._open[group]
        for group, level in levels.items():
            known = self._open.get(group)
            if known is None and group.is_established(place, self._n_releases):
                statuses[group], self._open[group] = "appeared", _Open(place, release, level.harm)
            elif known and place in group.confirmed and level.harm > known.gap:
                self._open[group] = _Open(known.appeared, release, level.harm)
        return statuses

    def _fixed(self, place: int, release: Series, levels: dict[Followed, Measured]) -> list[Followed]:
        """The gap has closed, and the group itself has clearly improved on the same utterances."""
        closed = {
            group: (known.worst, _TAIL / (place - known.appeared))
            for group, known in self._open.items()
            if place not in group.confirmed
            and levels[group].harm <= known.gap * (_CLEARLY_LEFT if levels[group].is_worse else _LEFT)
        }
        return [
            group
            for group, change in self._measurer.against(release, closed).items()
            if change.is_clear and -change.harm >= _WON_BACK * max(self._open[group].gap, 0)
        ]
