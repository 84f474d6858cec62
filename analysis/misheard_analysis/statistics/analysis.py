"""All the evidence of a study: for the whole set, for every item, and for each finding."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np

from misheard_analysis.statistics.contrasts import Contrast, make_contrasts
from misheard_analysis.statistics.findings import choose_findings, lead_threshold
from misheard_analysis.statistics.folding import Overlaps
from misheard_analysis.statistics.groups import Groups, by_item, by_subgroup, whole_set
from misheard_analysis.statistics.intervals import Estimates, value_interval
from misheard_analysis.statistics.sample import Sample
from misheard_analysis.statistics.series import Series, divide
from misheard_analysis.statistics.significance import ALPHA, MaxT, run_tests
from misheard_analysis.statistics.utterances import count_changes, top_utterance

# Columns of `int_statistics`, for some groups. One value stands for all of them, and NaN for NULL.
Rows = dict[str, Any]
_NOT_SEARCHED = -1
_FINDING_ROWS_AT_ONCE = 4_000_000
STATISTICS_AT_ONCE = 64_000_000  # half a gigabyte, however many pairs of models there are


def analyse(
    sample: Sample, all_series: list[Series], subgroups: np.ndarray, min_count: int
) -> Iterator[Rows]:
    """`subgroups` has a row of ascending item ids for each, padded with 0. The first is the empty one."""
    contrasts = make_contrasts(sample, all_series)
    step = max(1, STATISTICS_AT_ONCE // len(subgroups))
    for start in range(0, len(contrasts), step):
        yield from _Analysis(sample, contrasts[start : start + step], subgroups).all_rows(min_count)


class _Analysis:
    def __init__(self, sample: Sample, contrasts: list[Contrast], subgroups: np.ndarray) -> None:
        self._sample = sample
        self._subgroups = subgroups
        self._lengths = np.count_nonzero(subgroups, axis=1)
        self._sums, tests = run_tests(sample, subgroups, contrasts)
        self._tested = list(zip(contrasts, tests, strict=True))
        self._whole = whole_set(sample)

    def all_rows(self, min_count: int) -> Iterator[Rows]:
        return chain(self._overall_rows(), self._item_rows(), self._finding_rows(min_count))

    def _overall_rows(self) -> Iterator[Rows]:
        for contrast, test in self._tested:
            rows = self._rows("overall", contrast, test, self._whole, np.array([_NOT_SEARCHED]), 1)
            if contrast.baseline:
                rows |= count_changes(self._sample, contrast.baseline, contrast.series)
            else:
                rows["ci_low"], rows["ci_high"] = value_interval(contrast, self._whole)
            yield rows

    def _item_rows(self) -> Iterator[Rows]:
        alone = np.flatnonzero(self._lengths == 1)
        subgroup_of_item = np.full(len(self._sample.attribute_of_item), _NOT_SEARCHED)
        subgroup_of_item[self._subgroups[alone, 0]] = alone
        for column in self._sample.items:
            item_ids, groups = by_item(self._sample, column)
            indexes = subgroup_of_item[item_ids]
            # Thousands of rare values must not blunt the release check on the frequent ones.
            n_groups = np.where(indexes == _NOT_SEARCHED, len(subgroup_of_item) - 1, len(alone))
            for contrast, test in self._tested:
                yield self._rows("item", contrast, test, groups, indexes, n_groups) | {"item_id": item_ids}

    def _finding_rows(self, min_count: int) -> Iterator[Rows]:
        overlaps = Overlaps(self._sample, self._subgroups, min_count)
        step = max(1, _FINDING_ROWS_AT_ONCE // len(self._sample))
        for contrast, test in self._tested:
            listed = np.array(choose_findings(contrast, test, self._sums, self._lengths, overlaps))
            for start in range(0, len(listed), step):
                indexes = listed[start : start + step]
                groups = by_subgroup(self._sample, self._subgroups[indexes])
                rows = self._rows("finding", contrast, test, groups, indexes, len(self._subgroups))
                yield rows | {"rank": start + 1 + np.arange(len(indexes))}

    def _rows(
        self,
        role: str,
        contrast: Contrast,
        test: MaxT,
        groups: Groups,
        indexes: np.ndarray,
        n_groups: np.ndarray | int,
    ) -> Rows:
        series, baseline = contrast.series, contrast.baseline
        estimates = Estimates(contrast, groups, self._whole)
        is_searched = indexes != _NOT_SEARCHED
        p_adjusted = np.where(is_searched & ~np.isnan(estimates.effects), test.p_adjusted(indexes), np.nan)
        is_significant = p_adjusted <= ALPHA
        is_large = np.abs(estimates.effects) > lead_threshold(contrast, groups.sums)
        is_lead = ~is_significant & (is_large if role == "item" else role == "finding")
        rows: Rows = {
            "role": role,
            "series_id": series.series_id,
            "subgroup_index": np.where(is_searched, indexes, np.nan),
            "n_utterances": np.diff(groups.starts),
            "metric_value": series.value(groups.sums),
            "effect": estimates.effects,
            "p_adjusted": p_adjusted,
            "is_significant": is_significant,
            "is_lead": is_lead,
            "error_share": self._error_shares(series, groups),
        }
        rows["n_speakers"], rows["top_speaker_utterances"] = groups.speakers
        rows["ci_low"], rows["ci_high"] = estimates.intervals()
        rows["adjusted_low"], rows["adjusted_high"] = estimates.intervals(n_groups)
        if baseline:
            rows["baseline_id"] = baseline.series_id
            rows["baseline_value"] = baseline.value(groups.sums)
            rows["baseline_error_share"] = self._error_shares(baseline, groups)
        if is_lead.any():
            rows["further_speakers"] = np.where(
                is_lead, estimates.further_speakers(test.critical_value()), np.nan
            )
        rows["top_utterance_index"], rows["top_utterance_share"] = tops = np.full((2, len(indexes)), np.nan)
        for group in np.flatnonzero(is_lead | (role == "finding")).tolist():
            tops[:, group] = top_utterance(
                self._sample, contrast, groups.rows_of(group), groups.sums[:, group]
            )
        return rows

    def _error_shares(self, series: Series, groups: Groups) -> np.ndarray | float:
        if series.kind == "mean":  # which has no errors to share
            return np.nan
        return np.asarray(divide(series.errors(groups.sums), series.errors(self._whole.sums)).clip(0, 1))
