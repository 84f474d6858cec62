"""Releases may cover different utterances, so each contrast is judged on those that its models share."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import combinations, groupby
from math import ceil

import numpy as np

from misheard_analysis.statistics.analysis import Asked, Rows, analyse
from misheard_analysis.statistics.ranges import Numeric
from misheard_analysis.statistics.sample import Sample, Utterances
from misheard_analysis.statistics.search import Search
from misheard_analysis.statistics.series import Measures, Series

MAX_RELEASES_FOR_ALL_PAIRS = 10


@dataclass(frozen=True)
class Scores:
    """Every series' terms, which are 0 outside the mask that `covers` has for a partial one.

    `releases` has each metric's series, oldest first.
    """

    series: list[Series]
    measures: list[np.ndarray]
    covers: dict[Series, np.ndarray]
    releases: list[list[Series]]

    @property
    def n_releases(self) -> int:
        return max(map(len, self.releases), default=0)

    def search_size(self, n_subgroups: int) -> int:
        """For `Sample.arrange`. A long series costs as much as a larger search, so it gets fewer blocks."""
        return n_subgroups * (1 if self.n_releases <= MAX_RELEASES_FOR_ALL_PAIRS else self.n_releases // 5)

    def shared(self, *series: Series | None) -> np.ndarray:
        """A mask of the utterances that all of these cover."""
        mask = np.ones(len(self.measures[0]), bool)
        for each in series:
            if each in self.covers:
                mask &= self.covers[each]
        return mask

    def on(self, rows: np.ndarray, series: list[Series]) -> tuple[list[np.ndarray], dict[Series, Series]]:
        """Only these rows of these series' measures, and each series with its new positions."""
        measures = Measures()
        used = dict.fromkeys(position for each in series for position in (each.denominator, each.numerator))
        moved = {position: measures.position(self.measures[position].take(rows)) for position in used}
        return measures.columns, {
            each: replace(each, numerator=moved[each.numerator], denominator=moved[each.denominator])
            for each in series
        }

    def best_before(self, releases: list[Series], members: np.ndarray | bool = True) -> list[Series | None]:
        """For each release, in a group. The best stands until one beats it on what both cover."""
        best: Series | None = None
        found: list[Series | None] = []
        for release in releases:
            found.append(best)
            rows = np.flatnonzero(self.shared(release, best) & members)
            new, old = (release.better_sign * self._value(each, rows) for each in (release, best or release))
            if not (best and old >= new) and (self.shared(release) & members).any():
                best = release
        return found

    def _value(self, series: Series, rows: np.ndarray) -> float:
        numerator, denominator = (
            self.measures[position].take(rows).sum(dtype=float)
            for position in (series.numerator, series.denominator)
        )
        return float(numerator / denominator) if denominator > 0 else np.nan


def worth_asking(scores: Scores, asked: Asked) -> Asked:
    """In a long series, a release meets only the one before it, the best before it and the newest."""
    if (n := scores.n_releases) <= MAX_RELEASES_FOR_ALL_PAIRS:
        return asked
    skipped = {(old, new) for old, new in combinations(range(n - 1), 2) if new > old + 1}
    for releases in scores.releases:  # the best by any metric, so that all metrics have the same pairs
        skipped -= {
            (releases.index(best), new) for new, best in enumerate(scores.best_before(releases)) if best
        }
    unwanted = {frozenset([each[old], each[new]]) for each in scores.releases for old, new in skipped}
    return [pair for pair in asked if frozenset(pair) not in unwanted]


def arranged(given: Utterances, rows: np.ndarray, measures: list[np.ndarray], n_subgroups: int) -> Sample:
    """A sample of only these rows. Its `original_rows` are still positions among all the utterances."""
    part = Utterances(
        [column.take(rows) for column in given.columns],
        given.conditions,
        measures,
        given.speaker_keys.take(rows),
        given.utterance_keys.take(rows),
        {name: keys.take(rows) for name, keys in given.unit_keys.items()},
    )
    sample = Sample.arrange(part, n_subgroups)
    return replace(sample, original_rows=rows.take(sample.original_rows))


def analyse_by_cover(
    given: Utterances,
    scores: Scores,
    asked: Asked,
    mined: np.ndarray,
    numerics: list[Numeric],
    min_count: int,
    watched: Mapping[int, np.ndarray],
) -> Iterator[Rows]:
    """Two releases that share no utterance have no rows."""
    keys = {pair: np.packbits(scores.shared(*pair)).tobytes() for pair in asked}
    for _, sharing in groupby(sorted(asked, key=keys.__getitem__), keys.__getitem__):
        pairs = list(sharing)
        mask = scores.shared(*pairs[0])
        if not len(rows := np.flatnonzero(mask)):
            continue
        measures, moved = scores.on(rows, [each for pair in pairs for each in pair if each])
        sample = arranged(given, rows, measures, scores.search_size(len(mined)))
        search = Search(sample, mined, numerics, ceil(min_count * len(rows) / len(mask)))
        own = [(moved[series], baseline and moved[baseline]) for series, baseline in pairs]
        for found in analyse(search, own, {key: members & mask for key, members in watched.items()}):
            # Only some of the models are here, so they cannot say for how many a group is hard.
            yield {name: value for name, value in found.items() if not name.startswith("n_models")}
