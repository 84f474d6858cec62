"""A group's figures in one release, and its change from another, on the utterances that both cover."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from misheard_analysis.history.followed import Followed
from misheard_analysis.statistics.contrasts import make_contrasts
from misheard_analysis.statistics.covers import Scores, arranged
from misheard_analysis.statistics.groups import by_members, whole_set
from misheard_analysis.statistics.intervals import Estimates
from misheard_analysis.statistics.sample import Sample, Utterances
from misheard_analysis.statistics.series import Series

_SAMPLES_KEPT = 16


class Measured(NamedTuple):
    """`effect` is a divergence or a change, with its 95% interval. `harm` is it signed so that more is worse.

    It `is_clear` where the interval at the level that was asked for excludes 0.
    """

    n_utterances: int = 0
    n_speakers: int = 0
    metric_value: float = np.nan
    effect: float = np.nan
    ci_low: float = np.nan
    ci_high: float = np.nan
    harm: float = np.nan
    is_clear: bool = False

    @property
    def is_worse(self) -> bool:
        return self.is_clear and self.harm > 0


class Measurer:
    def __init__(self, given: Utterances, scores: Scores) -> None:
        self._given, self.scores = replace(given, columns=[]), scores
        self._sample = lru_cache(_SAMPLES_KEPT)(self._arrange)

    def measure(
        self, new: Series, old: Series | None, tails: dict[Followed, float]
    ) -> dict[Followed, Measured]:
        """Each of these groups, judged at its own tail probability. Without `old`, their divergences."""
        found, shared = dict.fromkeys(tails, Measured()), self.scores.shared(new, old)
        present = [group for group in tails if (group.members & shared).any()]
        if not present:
            return found
        sample = self._sample(shared.tobytes())
        measures, moved = self.scores.on(sample.original_rows, [new, old or new])
        sample = replace(sample, measures=measures)
        [contrast] = make_contrasts(sample, [(moved[new], old and moved[old])])
        groups = by_members(sample, [group.members.take(sample.original_rows) for group in present])
        estimates = Estimates(contrast, groups, whole_set(sample))
        low, high = estimates.intervals()
        margins = estimates.margins(np.array([tails[group] for group in present]))
        columns = (
            np.diff(groups.starts),
            groups.speakers[0],
            contrast.series.value(groups.sums),
            estimates.effects,
            low,
            high,
            -new.better_sign * estimates.effects,
            (np.abs(estimates.effects) > margins) & ~np.isnan(low),
        )
        rows = zip(*(column.tolist() for column in columns), strict=True)
        return found | dict(zip(present, map(Measured._make, rows), strict=True))

    def against(self, new: Series, rivals: dict[Followed, tuple[Series, float]]) -> dict[Followed, Measured]:
        """Each group's change from a release of its own, at its own tail probability."""
        found: dict[Followed, Measured] = {}
        for old in dict.fromkeys(old for old, _ in rivals.values()):
            found |= self.measure(
                new, old, {group: tail for group, (own, tail) in rivals.items() if own == old}
            )
        return found

    def _arrange(self, mask: bytes) -> Sample:
        return arranged(self._given, np.flatnonzero(np.frombuffer(mask, bool)), [], 1)
