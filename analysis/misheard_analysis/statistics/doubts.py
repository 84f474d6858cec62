"""What flips of speakers cannot see: an effect that rests on one utterance, recording or a few sentences."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri

from misheard_analysis.statistics.contrasts import Contrast
from misheard_analysis.statistics.groups import Cells
from misheard_analysis.statistics.intervals import Estimates
from misheard_analysis.statistics.series import Series, divide
from misheard_analysis.statistics.significance import ALPHA, MIN_SPEAKERS, MaxT

MAX_UTTERANCE_SHARE = 1 / 3
_UNITS_NAMED = 3
_TAIL = 0.005  # about where the adjusted test decides, for the allowance that few units need


class Doubts:
    def __init__(self, estimates: Estimates) -> None:
        self._estimates = estimates
        self._contrast = estimates.contrast
        self._groups = estimates.groups
        self._top_utterances: dict[int, tuple[int, float]] = {}

    def p_adjusted(self, test: MaxT, indexes: np.ndarray) -> np.ndarray:
        """The test's p-values for these groups' subgroups, raised by each doubt."""
        sizes = np.abs(self._estimates.effects)
        p_values = test.p_adjusted(indexes, np.nan_to_num(divide(sum(self._unit_noises), sizes**2)))
        # An interval that holds 0 is not significant, whatever the flips say.
        margins = self._estimates.margins(ALPHA / 2)
        by_interval = 2 * ndtr(ndtri(ALPHA / 2) * divide(sizes, margins))
        p_values = np.where(sizes > margins, p_values, np.fmax(p_values, by_interval))
        if not self._contrast.baseline:  # a sharpened edge can leave fewer speakers than were tested
            p_values[self._groups.speakers[0] < MIN_SPEAKERS] = 1
        return self.vetoed(p_values)

    def vetoed(self, p_values: np.ndarray) -> np.ndarray:
        """1 in place of a significant p-value whose effect is too narrowly based."""
        is_significant = p_values <= ALPHA
        is_narrow = np.any(self._has_few_units, axis=0) | self.rests_on_one_utterance(is_significant)
        p_values = np.where(is_significant & is_narrow, 1, p_values)
        return np.where(np.isnan(self._estimates.effects), np.nan, p_values)

    def rests_on_one_utterance(self, wanted: np.ndarray) -> np.ndarray:
        """False outside `wanted`. In most groups no utterance is long enough for that to need a look."""
        contrast, groups = self._contrast, self._groups
        both = [contrast.series, contrast.baseline or contrast.series]
        largest = groups.sample.largest_measures
        rate = np.abs(contrast.baseline.rate(groups.sums) if contrast.baseline else contrast.overall)
        reach = sum(
            divide(largest[each.numerator] + rate * largest[each.denominator], groups.sums[each.denominator])
            for each in both
        )
        rests = wanted & (reach >= MAX_UTTERANCE_SHARE * np.abs(self._estimates.effects))
        for group in np.flatnonzero(rests).tolist():
            rests[group] = self._top_utterance(group)[1] >= MAX_UTTERANCE_SHARE
        return np.asarray(rests)

    def columns(self, leads: np.ndarray, passes_by_speaker: np.ndarray) -> dict[str, Any]:
        """What `int_effects` needs to say why each lead is one."""
        names = "top_utterance_index top_utterance_share unit n_units top_unit_utterances top_unit_share"
        columns: dict[str, list[Any]] = {name: [None] * len(leads) for name in names.split()}
        for group in np.flatnonzero(leads).tolist():
            found = (*self._top_utterance(group), *self._top_units(group, passes_by_speaker[group]))
            for column, value in zip(columns.values(), found, strict=False):
                column[group] = value
        return columns

    @cached_property
    def _unit_noises(self) -> list[np.ndarray]:
        return [np.square(margins / ndtri(_TAIL)) for margins in self._estimates.unit_margins(_TAIL)]

    @cached_property
    def _has_few_units(self) -> list[np.ndarray]:
        splits = zip(self._groups.by_unit, self._estimates.whole.by_unit, strict=True)
        return [own.n_cells < min(MIN_SPEAKERS, whole.n_cells[0]) for (own, _), (whole, _) in splits]

    def _top_utterance(self, group: int) -> tuple[int, float]:
        """The one that adds most to a group's effect, and its share of that."""
        if group not in self._top_utterances:
            sample, rows = self._groups.sample, self._groups.rows_of(group)
            shares = _shares(self._contrast, _Terms(sample.measures, rows), self._groups.sums[:, group])
            top = shares.argmax()
            self._top_utterances[group] = int(sample.original_rows[rows[top]]), float(shares[top])
        return self._top_utterances[group]

    def _top_units(self, group: int, passes_by_speaker: bool) -> tuple[Any, ...]:
        """The unit that most stands in the way, if any does: its name, count, top members and their share."""
        sample = self._groups.sample
        by_speaker = max(self._estimates.own_variances[group], self._estimates.expected_variances[group])
        obstacles = [
            (bool(is_few[group]), noise[group], position)
            for position, (is_few, noise) in enumerate(
                zip(self._has_few_units, self._unit_noises, strict=True)
            )
            if is_few[group] or noise[group] > by_speaker * (0.1 if passes_by_speaker else 1)
        ]
        if not obstacles:
            return ()
        position = max(obstacles)[-1]
        cells, rows = self._groups.by_unit[position][0].cells_of(group)
        shares = _shares(self._contrast, cells, self._groups.sums[:, group])
        top = np.argsort(-shares, kind="stable")[:_UNITS_NAMED]
        top = top[shares[top] >= shares[top[0]] / 4]
        utterances = sample.original_rows[rows[top]].tolist()
        return sample.units[position].name, len(rows), utterances, float(shares[top].sum())


class _Terms:
    """Some rows of the measures, taken only for the measures that are asked for."""

    def __init__(self, measures: list[np.ndarray], rows: np.ndarray) -> None:
        self._measures, self._rows = measures, rows

    def __getitem__(self, position: int) -> np.ndarray:
        return self._measures[position].take(self._rows)


def _shares(contrast: Contrast, parts: Cells | _Terms, sums: np.ndarray) -> np.ndarray:
    """Each part's share of the effect of the group whose sums these are."""
    rate = float(contrast.baseline.rate(sums) if contrast.baseline else contrast.overall)

    def pulls(series: Series) -> np.ndarray:
        return np.asarray(
            (parts[series.numerator] - rate * parts[series.denominator]) / sums[series.denominator]
        )

    shares = pulls(contrast.series) - (pulls(contrast.baseline) if contrast.baseline else 0)
    return np.asarray(shares / contrast.effect(sums))
